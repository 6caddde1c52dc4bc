from chat.models.attachments import Attachment
from chat.models.clients import ClientChat, ClientMessage, Token
from chat.models.conversations import Claim, Conversation, Setup, Titling
from chat.models.posts import Post
from chat.models.runs import Incident, Run
from chat.models.spending import Account, CapAlert, Charge
from chat.models.tallies import Tally
from chat.models.transcript import Input, Message, Summary, ToolCall

__all__ = [
    "Account",
    "Attachment",
    "CapAlert",
    "Charge",
    "Claim",
    "ClientChat",
    "ClientMessage",
    "Conversation",
    "Incident",
    "Input",
    "Message",
    "Post",
    "Run",
    "Setup",
    "Summary",
    "Tally",
    "Titling",
    "Token",
    "ToolCall",
]
