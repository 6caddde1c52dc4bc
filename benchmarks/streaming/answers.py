"""What the mock model says: Markdown of a few shapes, in deltas of about five characters."""

from functools import cache
from itertools import count, pairwise

USUAL_DELTAS = 400

PROSE = """\
With a budget of that size I would **start narrow** and widen later. Two channels that you can measure will \
teach you more in a month than five that you cannot, and nothing here commits you for longer than that.

## The first four weeks

Decide what counts as a result before any money is spent. A booked call is a better measure than a click, \
even though there will be far fewer of them and the numbers will move about from one week to the next.

- **Search.** Bid only on phrases that name the service and the town, with `exact` matching turned on.
- **Referrals.** Write to last year's customers, and ask each of them for one introduction.
- **The landing page.** Put the price range and the phone number *above* the first photograph.
- **Tracking.** Give every link its own `utm_campaign`, so that each enquiry has a source.
- **Review.** Keep half an hour on Fridays to stop whatever has brought in nothing.

## Where the money goes

| Channel | Share | First signs | What to watch |
| --- | --- | --- | --- |
| Search | 45% | One week | Cost of a booked call |
| Referrals | 10% | Three weeks | Replies to the letter |
| Landing page | 20% | Two weeks | Forms left half done |
| Local press | 10% | Six weeks | Visits typed in directly |
| Reserve | 15% | When needed | Nothing yet |

These shares are a starting point, and they assume that people already search for what you sell. If they do \
not, move most of the first row into the second. Our [planning notes](https://example.com/planning) show how \
to tell which case you are in from a single week of figures, without paying for any further tools.

After the fourth week, send me the number of enquiries from each source and what you paid for them. We can \
then decide together whether to spend the reserve on more of what worked, or to use it on a trial of one \
channel that we have left out this time, such as trade fairs or a newsletter of your own.

"""
_WORDS = [word for word in PROSE.split() if word.isalpha()]
_DELTA_LENGTH = len(PROSE) / USUAL_DELTAS

# The start of each shape, and its numbered line.
_SHAPES = {
    "prose": ("", PROSE),
    "code": ("Here it is:\n```python\n", '    totals["{a}"] = count({b}, limit={n})  # {c} {d}\n'),
    "list": ("The steps:\n", "{n}. **{a} {b}**, then {c} and `{d}`.\n"),
    "table": (
        "| No. | One | Two | Three |\n| -- | -- | -- | -- |\n",
        "| {n} | {a} | {b} {c} | {d} |\n",
    ),
}
SHAPES = list(_SHAPES)


@cache
def deltas_of(shape, length):
    text, line = _SHAPES[shape]
    for n in count(1):
        if len(text) >= length * _DELTA_LENGTH:
            break
        a, b, c, d = (_WORDS[(n * step) % len(_WORDS)] for step in (3, 7, 11, 13))
        text += line.format(n=n, a=a, b=b, c=c, d=d)
    cuts = [round(index * _DELTA_LENGTH) for index in range(length + 1)]
    return [text[start:end] for start, end in pairwise(cuts)]
