from django.core.asgi import get_asgi_application

from chat.asgi import ChatApplication

application = ChatApplication(get_asgi_application())
