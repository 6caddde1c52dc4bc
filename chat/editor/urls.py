from django.urls import path

from chat.editor import views

app_name = "editor"

urlpatterns = [
    path("", views.home, name="home"),
    path("posts/", views.posts, name="posts"),
    path("posts/<slug:slug>/", views.post, name="post"),
    path("images/<int:image_id>/", views.image, name="image"),
    path("<slug:slug>/", views.page, name="page"),
]
