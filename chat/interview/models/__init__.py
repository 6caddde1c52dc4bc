from chat.interview.models.interviews import Answer, AnswerChange, Interview
from chat.interview.models.journeys import Journey, Question, Version

__all__ = ["Answer", "AnswerChange", "Interview", "Journey", "Question", "Version"]
