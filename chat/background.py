"""Runs an app's jobs on Journey's worker, and sends their email. See docs/developers/projects.md."""

from chat.engine.mail import MailFailure, can_send_mail, send_email
from chat.engine.queue import pause_after, task

__all__ = ["MailFailure", "can_send_mail", "pause_after", "send_email", "task"]
