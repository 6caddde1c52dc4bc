import pytest
from django.core.exceptions import ImproperlyConfigured

from chat import ai


async def test_many_texts_come_back_in_order_over_several_requests_and_a_retry(gpt):
    gpt.failures = [503]

    vectors = await ai.embed_many(["a" * n for n in range(1, 151)], model="local:embedder")

    assert vectors == [[n, n] for n in range(1, 151)] and len(gpt.requests) == 3


async def test_one_text_uses_the_model_in_the_settings(gpt, settings):
    settings.JOURNEY_EMBEDDING_MODEL = "local:embedder"

    assert (await ai.embed("banana"), await ai.embed_many([])) == ([6, 3], [])


async def test_a_lasting_failure_is_raised(gpt):
    gpt.failures = [503] * 3

    with pytest.raises(ai.ModelError, match="503"):
        await ai.embed("a", model="local:embedder")


@pytest.mark.parametrize("texts", ["one text", ["a", " "]])
async def test_a_bare_or_blank_text_is_refused(texts):
    with pytest.raises(ValueError, match="list of texts"):
        await ai.embed_many(texts)


@pytest.mark.parametrize("model", ["", "anthropic:claude", "openai:without-a-key"])
async def test_a_model_that_cannot_embed_is_named(model):
    with pytest.raises(ImproperlyConfigured, match=model or "JOURNEY_EMBEDDING_MODEL"):
        await ai.embed("a", model=model)


def test_cosine_similarity_ignores_length():
    similarities = [ai.cosine_similarity([3, 4], other) for other in ([6, 8], [-4, 3], [-3, -4], [0, 0])]

    assert similarities == [1, 0, -1, 0]
    with pytest.raises(ValueError, match="different models"):
        ai.cosine_similarity([1], [1, 2])
