"""--chat against transformers, which runs the template."""

import pytest
import tokenizer_samples as samples
from tokenizer_tool import ask, save
from tokenizers import AddedToken
from transformers import PreTrainedTokenizerFast

PHI_MARKERS = [
    AddedToken(marker, rstrip=True, special=True)
    for marker in ["<|user|>", "<|assistant|>", "<|end|>"]
]
CHATML = r"{{ '<|im_start|>' + m.role + '\n' + m.content + '<|im_end|>\n' }}"
CHATML_ANSWER = r"{{ '<|im_start|>assistant\n' }}"
HEADER = r"{{ '<|start_header_id|>' + ROLE + '<|end_header_id|>\n\n' }}"
LLAMA3 = HEADER.replace("ROLE", "m.role") + "{{ m.content | trim }}<|eot_id|>"
LLAMA3_ANSWER = HEADER.replace("ROLE", "'assistant'")
LLAMA3_DATES = (
    '{% set date_string = "26 Jul 2024" %}'
    + HEADER.replace("ROLE", "'system'")
    + r'{{ "Cutting Knowledge Date: December 2023\n" }}'
    + r'{{ "Today Date: " + date_string + "\n\n" }}<|eot_id|>'
)
GIVEN_SYSTEM = (
    r"{% if tools %}{{- '<|im_start|>system\n' }}{{- 'Tools<|im_end|>\n' }}{% endif %}"
    r"{% if messages[0].role == 'system' %}"
    r"{{- '<|im_start|>system\n' + messages[0].content + '<|im_end|>\n' }}"
)
DEFAULT_SYSTEM = r"{% else %}{{- '<|im_start|>system\nYou\'re \"Q\".\nHelp.<|im_end|>\n' }}"


def template(start, turn, answer=""):
    return start + "{% for m in messages %}" + turn + "{% endfor %}" + answer


def asked(turn):
    return "{% if m.role == 'user' %}" + turn + "{% else %}{{ m.content + eos_token }}{% endif %}"


def byte_level(*markers):
    return lambda: samples.byte_level(samples.uncased_words(r"\p{N}"), ["<s>", "</s>", *markers])


def sentencepiece(form, *markers):
    added = [AddedToken(m, special=True) if isinstance(m, str) else m for m in markers]
    return lambda: samples.from_sentencepiece(samples.train_sentencepiece(), form, added)


qwen = byte_level("<|im_start|>", "<|im_end|>")
llama3 = byte_level("<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>")
BOS = "{{ bos_token }}"
# Family, tokenizer, template, end of turn, and whether the tokens alone tell the same format.
FORMATS = {
    "qwen2": (
        "qwen2",
        qwen,
        template(GIVEN_SYSTEM + DEFAULT_SYSTEM + "{% endif %}", CHATML, CHATML_ANSWER),
        "<|im_end|>",
        False,
    ),
    "qwen3": (
        "qwen3",
        qwen,
        template(GIVEN_SYSTEM + "{% endif %}", CHATML, CHATML_ANSWER),
        "<|im_end|>",
        True,
    ),
    "llama3": ("llama", llama3, template(BOS, LLAMA3, LLAMA3_ANSWER), "<|eot_id|>", True),
    "llama3.1": (
        "llama",
        llama3,
        template(BOS + LLAMA3_DATES, LLAMA3, LLAMA3_ANSWER),
        "<|eot_id|>",
        False,
    ),
    "llama2": (
        "llama",
        sentencepiece("prepend"),
        template("", asked("{{ bos_token + '[INST] ' + m.content.strip() + ' [/INST]' }}")),
        "</s>",
        True,
    ),
    "mistral": (
        "llama",
        sentencepiece("first", "[INST]", "[/INST]"),
        template(BOS, asked('{{ "[INST] " + m.content + "[/INST]" }}')),
        "</s>",
        False,
    ),
    "zephyr": (
        "llama",
        sentencepiece("prepend"),
        template("", "{{ '<|user|>\n' + m.content + eos_token }}\n", "{{ '<|assistant|>\n' }}"),
        "</s>",
        False,
    ),
    "phi3": (
        "phi3",
        sentencepiece("prepend", *PHI_MARKERS),
        template("", "{{ '<|user|>\n' + m.content + '<|end|>\n' }}", "{{ '<|assistant|>\n' }}"),
        "<|end|>",
        True,
    ),
    "phi4": (
        "phi3",
        byte_level("<|im_start|>", "<|im_sep|>", "<|im_end|>"),
        template(
            "",
            "<|im_start|>user<|im_sep|>{{ m.content }}<|im_end|>",
            "<|im_start|>assistant<|im_sep|>",
        ),
        "<|im_end|>",
        True,
    ),
    "gemma": (
        "gemma3",
        sentencepiece("bare", "<start_of_turn>", "<end_of_turn>"),
        template(
            BOS,
            "<start_of_turn>user\n{{ m.content | trim }}<end_of_turn>\n",
            "{{ '<start_of_turn>model\n' }}",
        ),
        "<end_of_turn>",
        True,
    ),
}


def check(build, path, oracle, family):
    texts = samples.texts(100, 6)
    found = ask(build, path, [{"chat": text, "family": family} for text in texts])
    for text, ids in zip(texts, found, strict=True):
        turn = [{"role": "user", "content": text}]
        expected = oracle.apply_chat_template(turn, add_generation_prompt=True, return_dict=False)
        assert ids == expected, ascii(text)

    found = ask(build, path, [{"again": text, "family": family} for text in texts])
    for text, ids in zip(texts, found, strict=True):
        turns = [("user", "a"), ("assistant", "b"), ("user", text)]
        messages = [{"role": role, "content": content} for role, content in turns]
        whole = oracle.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
        assert whole[-len(ids) :] == ids, ascii(text)
        assert oracle.decode(whole[: -len(ids)]).endswith("b")

    special = {i: t.content for i, t in oracle.added_tokens_decoder.items() if t.special}
    requests = [{"chat": text, "family": family} for text in ["a", " ".join(special.values())]]
    plain, spelled = ask(build, path, requests)
    assert [i for i in spelled if i in special] == [i for i in plain if i in special]


def test_smollm2(build, download, tmp_path):
    folder = download("HuggingFaceTB/SmolLM2-135M-Instruct", weights=False)
    # AutoTokenizer would put GPT-2's pre-tokenizer in place of the file's, which splits digits.
    oracle = PreTrainedTokenizerFast.from_pretrained(folder)
    keys = {"add_chat_template": oracle.chat_template}
    gguf = samples.write_gguf(tmp_path / "m.gguf", oracle.backend_tokenizer, "smollm", keys=keys)
    for path in [folder, gguf, save(build, folder, tmp_path / "saved")]:
        check(build, path, oracle, "llama")
        assert ask(build, path, [{"stop": "llama"}]) == [[oracle.eos_token_id]]


@pytest.mark.parametrize("name", FORMATS)
def test_format(build, tmp_path, name):
    family, make, text, end_of_turn, told_by_tokens = FORMATS[name]
    oracle = PreTrainedTokenizerFast(
        tokenizer_object=make(), bos_token="<s>", eos_token="</s>", chat_template=text
    )
    oracle.save_pretrained(tmp_path)
    check(build, tmp_path, oracle, family)
    (stop,) = ask(build, tmp_path, [{"stop": family}])
    assert set(oracle.convert_ids_to_tokens(stop)) == {end_of_turn, "</s>"}
    if name in ("llama2", "zephyr", "phi3"):
        keys = {"add_chat_template": text, "add_bos_token_id": 1, "add_eos_token_id": 2}
        path = tmp_path / "m.gguf"
        samples.write_gguf(path, oracle.backend_tokenizer, architecture=family, keys=keys)
        check(build, path, oracle, family)
    if told_by_tokens:
        (tmp_path / "chat_template.jinja").unlink()
        check(build, tmp_path, oracle, family)
