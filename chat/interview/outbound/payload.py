from typing import Any

from chat.interview.models import Interview


def describe(interview: Interview) -> dict[str, Any]:
    """An interview as exports and webhooks give it."""
    return {
        "id": str(interview.pk),
        "status": interview.status,
        "started_at": interview.started_at.isoformat(),
        "completed_at": interview.completed_at.isoformat() if interview.completed_at else None,
        "utm": interview.utm,
        "answers": {
            answer.key: {"state": answer.state, "value": answer.value, "said": answer.said}
            for _, answer in interview.sheet.rows
            if answer
        },
    }
