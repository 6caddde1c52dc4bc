from chat.interview.models.analyses import Analysis, Evidence, Finding, Label
from chat.interview.models.inbox import Note, SavedView, Tag, Triage
from chat.interview.models.interviews import Answer, AnswerChange, Interview
from chat.interview.models.invitations import InvitedAddress, Invitee, Mailing
from chat.interview.models.journeys import BundledJourney, Journey, Logo, Picture, QuestionList, Version
from chat.interview.models.links import CopyOffer, DeviceLink, PersonalLink
from chat.interview.models.notifications import AlertEmail, Digest, MailRule, Notification, Recipient
from chat.interview.models.people import Activity, Member, MemberInvitation, Role
from chat.interview.models.reports import Report
from chat.interview.models.webhooks import Attempt, Delivery, Webhook

__all__ = [
    "Activity",
    "AlertEmail",
    "Analysis",
    "Answer",
    "AnswerChange",
    "Attempt",
    "BundledJourney",
    "CopyOffer",
    "Delivery",
    "DeviceLink",
    "Digest",
    "Evidence",
    "Finding",
    "Interview",
    "InvitedAddress",
    "Invitee",
    "Journey",
    "Label",
    "Logo",
    "MailRule",
    "Mailing",
    "Member",
    "MemberInvitation",
    "Note",
    "Notification",
    "PersonalLink",
    "Picture",
    "QuestionList",
    "Recipient",
    "Report",
    "Role",
    "SavedView",
    "Tag",
    "Triage",
    "Version",
    "Webhook",
]
