"""Ids and decoded text against the `tokenizers` and `sentencepiece` libraries."""

import functools
import random

import pytest
import tokenizer_samples as samples
from tokenizer_samples import byte_level, cased_words, from_sentencepiece, uncased_words
from tokenizer_tool import ask, save
from tokenizers import AddedToken, Regex, Tokenizer, normalizers
from tokenizers import pre_tokenizers as pre

TEXTS = 1000
BOS = "<|begin_of_text|>"
MARKERS = [BOS, "<|end|>", "<|end|>more"]
FLAGGED = [
    AddedToken("<l>", lstrip=True, special=True),
    AddedToken("<r>", rstrip=True, special=True),
    AddedToken("<n>", normalized=True, special=True),
    AddedToken("<lr>", lstrip=True, rstrip=True, normalized=False),
    AddedToken("the", single_word=True, normalized=False),
    AddedToken("world", single_word=True),
    AddedToken("two words"),
]
pieces = functools.cache(samples.train_sentencepiece)


def with_tokens(tokenizer, tokens):
    tokenizer.add_tokens(tokens)
    return tokenizer


def split(behavior, invert):
    return lambda: byte_level(pre.Split(Regex(r"[\s\d]"), behavior, invert), MARKERS)


BYTE_LEVEL = {  # by their names in GGUF
    "llama-bpe": lambda: byte_level(
        uncased_words(r"\p{N}{1,3}"), MARKERS, bos=BOS, ignore_merges=True
    ),
    "qwen2": lambda: with_tokens(
        byte_level(uncased_words(r"\p{N}"), MARKERS, normalizer=normalizers.NFC()),
        [AddedToken("<think>", normalized=False)],
    ),
    "dbrx": lambda: byte_level(uncased_words(r"\p{N}{1,3}"), MARKERS),
    "tekken": lambda: byte_level(cased_words(r"\p{N}"), MARKERS, bos=BOS, ignore_merges=True),
    "gpt-4o": lambda: byte_level(cased_words(r"\p{N}{1,3}", samples.CONTRACTIONS + "?"), MARKERS),
}
PIPELINES = {
    **BYTE_LEVEL,
    "prefix space": lambda: with_tokens(byte_level(None, MARKERS), FLAGGED),
    "nfkc": lambda: byte_level(pre.Digits(), MARKERS, normalizer=normalizers.NFKC()),
    "nfd": lambda: byte_level(pre.Digits(), MARKERS, normalizer=normalizers.NFD()),
    "llama2": lambda: from_sentencepiece(pieces(), "prepend", FLAGGED),
    "mistral": lambda: from_sentencepiece(pieces(), "first", FLAGGED),
    "gemma": lambda: from_sentencepiece(pieces(False), "bare", ["\n", "\n\n", "<b>"]),
    "metaspace always": lambda: from_sentencepiece(pieces(), "always"),
    "metaspace never": lambda: from_sentencepiece(pieces(), "never"),
    "no fallback": lambda: from_sentencepiece(pieces(), "prepend", byte_fallback=False),
    **{
        f"split {behavior} {invert}": split(behavior, invert)
        for behavior in ["removed", "merged_with_previous", "merged_with_next", "contiguous"]
        for invert in [False, True]
    },
}


def check(build, path, oracle):
    added = oracle.get_added_tokens_decoder()
    texts = samples.texts(TEXTS, 1, sorted(token.content for token in added.values()))
    for special in [True, False]:
        found = ask(build, path, [{"encode": t, "add_special_tokens": special} for t in texts])
        for text, ids in zip(texts, found, strict=True):
            assert ids == oracle.encode(text, add_special_tokens=special).ids, ascii(text)

    def decode(ids):  # the library would show a special token that the normaliser changes
        return oracle.decode([i for i in ids if not (i in added and added[i].special)])

    sequences = found
    if not oracle.model.byte_fallback and oracle.model.unk_token is None:
        rng = random.Random(2)  # broken characters, and ids past the end
        sequences += [rng.choices(range(300), k=9) for _ in range(300)]
        sequences += [rng.choices(range(oracle.get_vocab_size() + 50), k=9) for _ in range(300)]
    decoded = ask(build, path, [{"decode": ids} for ids in sequences])
    halves = [{"prompt": ids[: len(ids) // 2], "stream": ids[len(ids) // 2 :]} for ids in sequences]
    streamed = ask(build, path, halves)
    for ids, text, half, parts in zip(sequences, decoded, halves, streamed, strict=True):
        assert text == decode(ids), ids
        prompt = decode(half["prompt"])
        if not prompt.endswith("\ufffd"):
            assert prompt + "".join(parts) == text, ids


def check_with_saved(build, path, oracle, tmp_path):
    check(build, path, oracle)
    saved = save(build, path, tmp_path / "saved")
    check(build, saved, oracle)
    text = "".join(samples.FRAGMENTS)
    assert Tokenizer.from_file(str(saved)).encode(text).ids == oracle.encode(text).ids


@pytest.mark.parametrize(
    ("name", "pre_name"),
    [("openai-community/gpt2", "gpt-2"), ("HuggingFaceTB/SmolLM2-135M-Instruct", "smollm")],
)
def test_published_tokenizer(build, download, tmp_path, name, pre_name):
    folder = download(name, weights=False)
    oracle = Tokenizer.from_file(str(folder / "tokenizer.json"))
    check_with_saved(build, folder, oracle, tmp_path)
    check(build, samples.write_gguf(tmp_path / "m.gguf", oracle, pre_name), oracle)


@pytest.mark.parametrize("name", PIPELINES)
def test_pipeline(build, tmp_path, name):
    path = tmp_path / "tokenizer.json"
    PIPELINES[name]().save(str(path))
    check(build, path, Tokenizer.from_file(str(path)))


@pytest.mark.parametrize("name", BYTE_LEVEL)
def test_byte_level_gguf(build, tmp_path, name):
    oracle = BYTE_LEVEL[name]()
    check_with_saved(build, samples.write_gguf(tmp_path / "m.gguf", oracle, name), oracle, tmp_path)


@pytest.mark.parametrize("space_prefix", [True, False])
def test_sentencepiece_gguf(build, tmp_path, space_prefix):
    model = pieces(space_prefix)
    added = [AddedToken("<b>", normalized=False)]
    oracle = from_sentencepiece(model, "prepend" if space_prefix else "bare", added)
    scores = [model.get_score(i) for i in range(len(model))]
    keys = {"add_add_space_prefix": space_prefix}
    path = samples.write_gguf(tmp_path / "m.gguf", oracle, scores=scores, keys=keys)
    check_with_saved(build, path, oracle, tmp_path)
    check(build, samples.write_gguf(tmp_path / "unscored.gguf", oracle, keys=keys), oracle)

    keys["add_add_bos_token"] = False
    path = samples.write_gguf(tmp_path / "no_bos.gguf", oracle, scores=scores, keys=keys)
    texts = samples.texts(TEXTS, 3)
    assert ask(build, path, [{"encode": text} for text in texts]) == model.encode(texts)
    # Here `tokenizers` is no oracle: one bad byte makes it replace the whole run of bytes.
    rng = random.Random(4)
    word = model.piece_to_id("a")
    broken = [[word, *rng.choices(range(3, 300), k=12)] for _ in range(300)]
    assert ask(build, path, [{"decode": ids} for ids in broken]) == model.decode(broken)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pre_name": "chameleon"}, 'pre = "?chameleon"?: not supported'),
        ({"keys": {"add_tokenizer_model": "bert"}}, 'model = "?bert"?: not supported'),
        ({"keys": {"add_token_scores": [0.0]}}, "scores: must have an entry for each token"),
        ({"keys": {"add_token_types": [1, 1]}}, "token_type: must have an entry for each token"),
        ({"keys": {"add_bos_token_id": 99999}}, "bos_token_id = 99999: is not in the vocabulary"),
        ({"pre_name": "gpt-2", "keys": {"add_token_merges": ["a zzz"]}}, "not in the vocabulary"),
    ],
)
def test_gguf_refusal(build, tmp_path, arguments, message):
    oracle = from_sentencepiece(pieces(), "prepend")
    with pytest.raises(AssertionError, match=message):
        ask(build, samples.write_gguf(tmp_path / "m.gguf", oracle, **arguments), [])


@pytest.mark.parametrize("name", ["qwen2", "llama2"])
def test_long_texts(build, tmp_path, name):
    oracle = PIPELINES[name]()
    oracle.save(str(tmp_path / "tokenizer.json"))
    runs = [unit * 100_000 for unit in ["the", " ", "\u0301\u0323", "\n ", "<|"]]
    texts = [*runs, "".join(samples.texts(5000, 5))]
    found = ask(build, tmp_path, [{"encode": text} for text in texts])
    assert [ids == oracle.encode(t).ids for t, ids in zip(texts, found, strict=True)] == [True] * 6
