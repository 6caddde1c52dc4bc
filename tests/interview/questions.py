NAME = {"key": "name", "label": "Company name", "question": "Name?", "why": "It heads the plan."}
SITE = {"key": "site", "type": "url", "question": "Site?", "required": False}
KIND = {"key": "kind", "type": "choice", "question": "Kind?", "options": ["B2B SaaS", "Retail", "Agency"]}
BUDGET = {"key": "budget", "type": "money", "question": "Budget?", "options": ["Under $1,000", "Over $1,000"]}
CHANNELS = {
    "key": "channels",
    "type": "choice",
    "question": "Channels?",
    "options": ["Search", "Social, paid", "Print"],
    "multi": True,
}
INDUSTRY = {
    "key": "industry",
    "type": "choice",
    "question": "Industry?",
    "options": ["Tech", "Food"],
    "suggest": True,
}
SEATS = {"key": "seats", "type": "number", "question": "Seats?", "when": {"key": "kind", "is": "B2B SaaS"}}


def labels(card):
    return [option["label"] for option in card.input["options"]]
