"""Compares what each respondent had acknowledged with what Postgres holds."""

import json
from collections import Counter
from itertools import pairwise

from chat.engine.core.parts import Text, ToolResult, load_parts


def _trigger(when, table, body):
    return f"""CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN {body} RETURN NEW; END $$;
    CREATE TRIGGER sabotage {when} INSERT ON {table} FOR EACH ROW EXECUTE FUNCTION sabotage()"""


# Each makes the running system misbehave in the way that one of the checks is there to catch.
SABOTAGE = {
    # A tap is acknowledged, and its stored answer is the wrong one.
    "lose": _trigger("BEFORE", "interview_answer", "IF NEW.key = 'payer' THEN NEW.value = '\"?\"'; END IF;"),
    # A message is stored under two keys.
    "double": _trigger(
        "AFTER",
        "chat_input",
        """IF NEW.text LIKE 'Person %' AND NEW.key <> 'again' THEN
            INSERT INTO chat_input (conversation_id, key, text, files, depth, queued, created_at)
            VALUES (NEW.conversation_id, 'again', NEW.text, NEW.files, NEW.depth, false, now());
        END IF;""",
    ),
    # One job is never fetched.
    "stick": "CREATE SEQUENCE runs_seen; "
    + _trigger(
        "BEFORE",
        "procrastinate_jobs",
        """IF NEW.task_name = 'chat.run' THEN
            IF nextval('runs_seen') = 9 THEN NEW.scheduled_at = now() + '1 day'; END IF;
        END IF;""",
    ),
}


def audit(people, query):
    findings = {"lost": [], "doubled": [], "stuck": []}
    for person in people:
        stored = Stored(person.path.split("/")[2], query) if person.path else None
        for said in person.acknowledged:
            if stored.lacks(said):
                findings["lost"].append(f"{person.path} {said}")
            if stored.repeats(said):
                findings["doubled"].append(f"{person.path} {said}")
        if stored and stored.has_two_replies_in_a_row:
            findings["doubled"].append(f"{person.path} has two replies in a row")
        if stored and (unasked := stored.answers.keys() - person.plan.keys()):
            findings["doubled"].append(f"{person.path} has answers that were not given: {sorted(unasked)}")
        if not (person.has_finished and stored.is_at_rest):
            trouble = "is not at rest" if person.has_finished else person.trouble
            findings["stuck"].append(
                f"{person.path} ({person.mode}) {trouble} after {len(person.acknowledged)} answers"
            )
    return findings


class Stored:
    def __init__(self, conversation, query):
        def rows(sql):
            return query(sql, conversation)

        messages = rows("SELECT role, content FROM chat_message WHERE conversation_id = %s ORDER BY depth")
        self.has_two_replies_in_a_row = any(a[0] == b[0] == "assistant" for a, b in pairwise(messages))
        parts = [
            part for role, content in messages if role == "user" for part in load_parts(json.loads(content))
        ]
        self.results = Counter(part.call_id for part in parts if isinstance(part, ToolResult))
        waiting = rows("SELECT text FROM chat_input WHERE conversation_id = %s AND message_id IS NULL")
        self.texts = Counter(
            [part.text for part in parts if isinstance(part, Text)] + [t for (t,) in waiting]
        )
        self.outputs = dict(rows("SELECT call_id, output FROM chat_toolcall WHERE conversation_id = %s"))
        answers = rows(
            """SELECT key, value,
                (SELECT count(*) FROM interview_answerchange WHERE answer_id = answer.id)
            FROM interview_answer AS answer WHERE interview_id = %s"""
        )
        self.answers = {key: value for key, value, _ in answers}
        self.recordings = {key: count for key, _, count in answers}
        self.waiting = {text for (text,) in waiting}
        self.is_at_rest = (
            rows("SELECT status FROM interview_interview WHERE conversation_id = %s") == [("completed",)]
            and not rows("SELECT id FROM chat_run WHERE conversation_id = %s AND ending = ''")
            and not waiting
        )

    def lacks(self, said):
        """Both the transcript and the sheet of answers must have it, unless it is still waiting its turn."""
        if said.call_id:
            output = json.loads(self.outputs.get(said.call_id) or "null")
            is_kept = isinstance(output, dict) and said.text in [
                *output.get("selected", ()),
                output.get("entered"),
            ]
        else:
            is_kept = said.text in self.texts
        is_recorded = self.answers.get(said.key) == said.value
        return not (is_kept and (is_recorded or said.text in self.waiting))

    def repeats(self, said):
        in_transcript = self.results[said.call_id] if said.call_id else self.texts[said.text]
        return in_transcript > 1 or self.recordings.get(said.key, 0) > 1
