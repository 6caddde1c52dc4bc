"""Request bodies written by hand, so that the checker is tested apart from the provider."""


def body(*messages, **fields):
    return {"model": "claude", "max_tokens": 9, "stream": True, "messages": list(messages or [HI]), **fields}


def user(*content):
    return {"role": "user", "content": _blocks(content)}


def assistant(*content):
    return {"role": "assistant", "content": _blocks(content)}


def use(call_id, **fields):
    return {"type": "tool_use", "id": call_id, "name": "f", "input": {}, **fields}


def result(call_id, **fields):
    return {"type": "tool_result", "tool_use_id": call_id, "content": "Done.", **fields}


def tool(name, **schema):
    return {"name": name, "description": "Works.", "input_schema": {"type": "object", **schema}}


def _blocks(content):
    return [{"type": "text", "text": item} if isinstance(item, str) else item for item in content]


HI = user("Hi")
MARK = {"cache_control": {"type": "ephemeral"}}
