from chat.admin.conversations import ConversationAdmin
from chat.admin.tokens import TokenAdmin

__all__ = ["ConversationAdmin", "TokenAdmin"]
