from datetime import timedelta

from django.db import Error
from django.db.models.functions import Now
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from procrastinate.contrib.django.models import ProcrastinateWorker

from chat.conversation.worker import STALLED_SECONDS


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    recently = Now() - timedelta(seconds=STALLED_SECONDS)
    try:
        has_worker = ProcrastinateWorker.objects.filter(last_heartbeat__gt=recently).exists()
    except Error:
        return JsonResponse({"database": "down", "worker": "unknown"}, status=503)
    return JsonResponse(
        {"database": "ok", "worker": "ok" if has_worker else "down"}, status=200 if has_worker else 503
    )
