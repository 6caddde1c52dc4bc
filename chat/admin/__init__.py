from chat.admin.conversations import ConversationAdmin

__all__ = ["ConversationAdmin"]
