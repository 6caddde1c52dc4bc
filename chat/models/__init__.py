from chat.models.attachments import Attachment
from chat.models.conversations import Claim, Conversation, Setup
from chat.models.runs import Incident, Run
from chat.models.spending import Account, CapAlert
from chat.models.tallies import Tally
from chat.models.transcript import Input, Message, Summary, ToolCall

__all__ = [
    "Account",
    "Attachment",
    "CapAlert",
    "Claim",
    "Conversation",
    "Incident",
    "Input",
    "Message",
    "Run",
    "Setup",
    "Summary",
    "Tally",
    "ToolCall",
]
