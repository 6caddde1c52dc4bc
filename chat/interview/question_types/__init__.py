"""Question types: one module and one template for each.

See docs/reference/question-types.md to add your own.
"""

from chat.interview.expressions.values import Kind, Type
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.base.registry import register
from chat.interview.reading.outcomes import Reading, Unclear, Value

__all__ = ["Kind", "Question", "Reading", "Type", "Unclear", "Value", "register"]
