"""Every endpoint. A new one needs a row here."""

SAMPLES = {"chat": "chat-1", "conversation": "8e1d5f4c-0000-4000-8000-000000000000"}
ENDPOINTS = [
    ("POST", "/api/chat"),
    ("GET", "/api/chat/{chat}"),
    ("GET", "/api/chat/{chat}/messages"),
    ("GET", "/api/chat/{chat}/stream"),
    ("POST", "/api/chat/{chat}/stop"),
    ("GET", "/api/conversations/{conversation}"),
    ("GET", "/api/conversations/{conversation}/messages"),
    ("POST", "/api/completion"),
    ("POST", "/api/object/journey"),
    ("GET", "/api/journeys"),
    ("GET", "/api/journeys/test/interviews"),
    ("GET", "/api/interviews/{conversation}"),
    ("POST", "/api/interviews/{conversation}/confirm"),
    ("GET", "/api/interviews/{conversation}/files/{conversation}"),
]
