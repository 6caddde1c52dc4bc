from chat.interview.models.interviews import Answer, AnswerChange, Interview
from chat.interview.models.journeys import Journey, Question, Version
from chat.interview.models.links import DeviceLink
from chat.interview.models.reports import Report

__all__ = ["Answer", "AnswerChange", "DeviceLink", "Interview", "Journey", "Question", "Report", "Version"]
