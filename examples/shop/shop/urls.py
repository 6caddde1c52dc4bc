from django.contrib import admin
from django.contrib.auth.views import LoginView
from django.urls import include, path

from shop import models, views

admin.site.register([models.Order, models.Stockist])
urlpatterns = [
    path("", views.home),
    path("orders/<uuid:pk>/", views.order, name="order"),
    path("stock-us/", views.apply),
    path("accounts/login/", LoginView.as_view(template_name="shop/page.html")),
    path("admin/", admin.site.urls),
    path("help/", include("chat.urls")),
    path("help/", include("chat.interview.urls")),
]
