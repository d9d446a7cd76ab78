"""Varied texts, and small tokenizers with each model family's pipeline, trained on such texts."""

import io
import json
import random

import gguf
import sentencepiece
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, processors, trainers
from tokenizers import pre_tokenizers as pre

MARK = "\u2581"
FRAGMENTS = [
    *["the", "Hello", "world", "don't", "I'LL", "we've", "It's", "camelCase", "HTTPServer", "a"],
    *[
        "안녕하세요",
        "오늘",
        "날씨가",
        "日本語",
        "中文",
        "Привет",
        "مرحبا",
        "नमस्ते",
        "ภาษาไทย",
        "café",
    ],
    *[
        "😀",
        "👩\u200d💻",
        "🇰🇷",
        "❤\ufe0f",
        "👍🏽",
        "\ufb01",
        "\u212b",
        "½",
        "²",
        "Ⅷ",
        "٣٤٥",
        "\ufffd",
    ],
    *["e\u0301", "o\u0323\u0302", "a\u0301\u0328", "\u1112\u1161\u11ab", "\uac00\u11a7", "\u0301"],
    *["def f(x):\n    return x**2\n", "if (a != b) { c->d[0] += 1; }", "http://a.b/c?d=1", "..."],
    *["3.14159", "1,000,000", "2024-01-02", "0x1F", "<0x41>", "<|", "|>", "<", "\\", '"', "'s"],
    *["\n", "\n\n", "\r\n", "\t", "\u00a0", "\u3000", "\u2028", "\u180e", "\x85", "\x1c", MARK],
]
# Blocks that no recent version of Unicode has changed.
BLOCKS = [(0, 0x17F), (0x300, 0x34E), (0x400, 0x4FF), (0xAC00, 0xD7A3), (0x1F600, 0x1F64F)]


def texts(count, seed, tokens=()):
    rng = random.Random(seed)

    def fragment():
        kind = rng.random()
        if kind < 0.1 and tokens:
            return rng.choice(tokens)
        if kind < 0.2:
            return " " * rng.choice([1, 2, 3, 4, 7, 19, 40])
        if kind < 0.27:
            return str(rng.randrange(10 ** rng.randint(1, 12)))
        if kind < 0.4:
            return "".join(chr(rng.randint(*rng.choice(BLOCKS))) for _ in range(rng.randint(1, 4)))
        return rng.choice(FRAGMENTS)

    def text():
        return "".join(fragment() + rng.choice(["", " "]) for _ in range(rng.randint(1, 14)))

    return ["", " ", *(text() for _ in range(count))]


CONTRACTIONS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
LEAD, SPACES = r"[^\r\n\p{L}\p{N}]?", r"\s*[\r\n]+|\s+(?!\S)|\s+"
UPPER, LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"


def uncased_words(digits):
    return rf"{CONTRACTIONS}|{LEAD}\p{{L}}+|{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{SPACES}"


def cased_words(digits, ending=""):
    words = f"{LEAD}{UPPER}*{LOWER}+{ending}|{LEAD}{UPPER}+{LOWER}*{ending}"
    return rf"{words}|{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{SPACES}"


def begin_with(tokenizer, bos):
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{bos} $A", special_tokens=[(bos, tokenizer.token_to_id(bos))]
    )


def byte_level(splitter, special, *, normalizer=None, bos=None, ignore_merges=False):
    tokenizer = Tokenizer(models.BPE())
    if normalizer:
        tokenizer.normalizer = normalizer
    if isinstance(splitter, str):
        splitter = pre.Split(Regex(splitter), "isolated")
    to_bytes = pre.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre.Sequence([splitter, to_bytes]) if splitter else pre.ByteLevel()
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=1500, initial_alphabet=pre.ByteLevel.alphabet(), show_progress=False
    )
    tokenizer.train_from_iterator(texts(600, 0), trainer)
    if ignore_merges:
        # Leaves words that only the look-up of whole words can give.
        description = json.loads(tokenizer.to_str())
        del description["model"]["merges"][200::3]
        description["model"]["ignore_merges"] = True
        tokenizer = Tokenizer.from_str(json.dumps(description))
    tokenizer.add_special_tokens(special)
    if bos:
        begin_with(tokenizer, bos)
    return tokenizer


def train_sentencepiece(space_prefix=True):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts(600, 0)),
        model_writer=model,
        model_type="bpe",
        vocab_size=1600,
        character_coverage=0.98,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        allow_whitespace_only_pieces=True,
        add_dummy_prefix=space_prefix,
        num_threads=1,
        minloglevel=2,
    )
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def from_sentencepiece(model, form, added=(), byte_fallback=True):
    """`form` is "prepend" (Llama 2), "bare" (Gemma) or a Metaspace scheme (Mistral has "first")."""
    vocab = {model.id_to_piece(i): i for i in range(len(model))}
    # A piece's id is its rank.
    splits = [(piece[:-cut], piece[-cut:]) for piece in vocab for cut in range(1, len(piece))]
    merges = [(left, right) for left, right in splits if left in vocab and right in vocab]
    tokenizer = Tokenizer(
        models.BPE(vocab, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=byte_fallback)
    )
    steps = [decoders.Replace(MARK, " "), decoders.ByteFallback(), decoders.Fuse()]
    mark_spaces = normalizers.Replace(" ", MARK)
    if form == "prepend":
        tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend(MARK), mark_spaces])
    elif form == "bare":
        tokenizer.normalizer = mark_spaces
        tokenizer.pre_tokenizer = pre.Split(" ", "merged_with_previous")
    else:
        tokenizer.pre_tokenizer = pre.Metaspace(prepend_scheme=form, split=form != "first")
    if form in ("prepend", "first"):
        steps.append(decoders.Strip(" ", 1, 0))
    elif form != "bare":
        steps[0] = decoders.Metaspace(prepend_scheme=form)
    tokenizer.decoder = decoders.Sequence(steps)
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>"])
    tokenizer.add_tokens(list(added))
    begin_with(tokenizer, "<s>")
    return tokenizer


def write_gguf(path, tokenizer, pre_name=None, *, architecture="llama", scores=None, keys=None):
    """Byte-level with `pre_name`, else SentencePiece. `keys` maps GGUFWriter methods to values."""
    added = tokenizer.get_added_tokens_decoder()
    tokens = [tokenizer.id_to_token(i) for i in range(tokenizer.get_vocab_size())]

    def kind(i):
        if tokens[i] == "<unk>":
            return gguf.TokenType.UNKNOWN
        if i in added:
            return gguf.TokenType.CONTROL if added[i].special else gguf.TokenType.USER_DEFINED
        is_byte = not pre_name and tokens[i].startswith("<0x")
        return gguf.TokenType.BYTE if is_byte else gguf.TokenType.NORMAL

    writer = gguf.GGUFWriter(path, architecture)
    writer.add_tokenizer_model("gpt2" if pre_name else "llama")
    writer.add_token_list([*tokens, "[PAD]"])
    writer.add_token_types([*map(kind, range(len(tokens))), gguf.TokenType.UNUSED])
    if pre_name:
        writer.add_tokenizer_pre(pre_name)
        merges = json.loads(tokenizer.to_str())["model"]["merges"]
        writer.add_token_merges([" ".join(pair) for pair in merges])
    else:
        scores = scores or []
        writer.add_token_scores(scores + [-1000.0] * (len(tokens) + 1 - len(scores)))
    for bos in tokenizer.encode("").ids:
        writer.add_bos_token_id(bos)
    for method, value in (keys or {}).items():
        getattr(writer, method)(value)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path
