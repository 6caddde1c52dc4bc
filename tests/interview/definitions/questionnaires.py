"""Parts of a FHIR Questionnaire, for tests."""

SYSTEM = "https://example.org/codes"


def questionnaire(*items, **fields):
    return {"resourceType": "Questionnaire", "title": "Check-up", "item": list(items), **fields}


def item(link_id, type="string", *inner, **fields):
    return {"linkId": link_id, "text": f"About {link_id}", "type": type, "item": list(inner), **fields}


def extension(name, **value):
    return {"url": f"http://hl7.org/fhir/StructureDefinition/{name}", **value}


def coding(code, **fields):
    return {"system": SYSTEM, "code": code, "display": code.title(), **fields}


def choice(link_id, *codes, **fields):
    return item(link_id, "choice", answerOption=[{"valueCoding": coding(code)} for code in codes], **fields)


def scored(link_id):
    options = [
        {"valueCoding": coding(code), "extension": [extension("ordinalValue", valueDecimal=score)]}
        for score, code in enumerate(["never", "some", "often"])
    ]
    return item(link_id, "choice", answerOption=options)


def when(question, operator, **answer):
    return {"question": question, "operator": operator, **answer}


def expression(kind, text, **fields):
    return extension(kind, valueExpression={"language": "text/fhirpath", "expression": text, **fields})


def control(code):
    return extension("questionnaire-itemControl", valueCodeableConcept={"coding": [{"code": code}]})


def in_spanish(text):
    parts = [{"url": "lang", "valueCode": "es"}, {"url": "content", "valueString": text}]
    return {"extension": [extension("translation", extension=parts)]}


def unit(code, kind="questionnaire-unit"):
    return extension(kind, valueCoding={"system": "http://unitsofmeasure.org", "code": code})


CHECK_UP = questionnaire(
    item(
        "1",
        "group",
        item("born", "date", _text=in_spanish("¿Cuándo nació?")),
        item(
            "weight", "quantity", extension=[unit(code, "questionnaire-unitOption") for code in ("kg", "g")]
        ),
        item(
            "smokes",
            "boolean",
            item("daily", "integer", enableWhen=[when("smokes", "=", answerBoolean=True)]),
        ),
    ),
    item("pills", "group", item("pill"), item("taken", "time", repeats=True), repeats=True),
    choice("hurts", "back", "knee", repeats=True),
    item("job", "choice", answerValueSet="https://example.org/jobs"),
    item("seen", "dateTime"),
    scored("sleep"),
    item(
        "sum",
        "integer",
        extension=[expression("calculatedExpression", "%resource.item.answer.weight().sum()")],
    ),
    url="https://example.org/check-up",
    version="2",
)
