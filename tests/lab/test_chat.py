import io
import random
import sys
from pathlib import Path

import pytest
import torch

from autograder.grading import grade_at_home
from autograder.lab import conversation, llama
from autograder.lab.answers import Answers
from autograder.lab.chat_format import BYTES, ChatFormat
from autograder.lab.commands import CHAT_MODEL
from autograder.lab.conversation import NEEDS, Conversation, Replies
from autograder.terminal import stream
from tests.lab.tiny_llama import BYTE_LEVEL, FILES, MERGES, SPECIAL, TOKENS

CHAT = ("chat", "--model", "tiny", "--tokens", 12)
BITS = [*" \n\t\r\x1c\x85\xa0\u3000\x04.'sé12²٣Ⅷ日本й\u0301\u200d🙂\U00050000", " the", "  ", "'ll"]


def awkward(n, special):
    rng = random.Random(0)
    return ["".join(rng.choices([*BITS, *special], k=rng.randrange(12))) for _ in range(n)]


@pytest.fixture
def shown(capsys):
    """A text as the terminal gets it."""

    def through_stream(text):
        stream(text)
        return capsys.readouterr().out

    return through_stream


@pytest.fixture
def typed(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.StringIO(text))


@pytest.fixture
def parts(lab):
    with Answers().using(*NEEDS) as parts:
        yield parts


def test_every_weight_lands_where_the_published_model_has_it(tiny, parts):
    model = llama.load("tiny", llama.read_config("tiny"), parts[3])
    ids = [3, 1, 4, 1, 5, 9, 2, 6]
    assert torch.allclose(model(torch.tensor([ids]))[0], tiny.logits(ids), atol=1e-4)


@pytest.mark.parametrize("kind", [None, "GPT2Tokenizer"])
def test_any_text_gets_the_ids_that_hugging_face_gives_it(tiny, parts, kind):
    tiny.change("tokenizer_config.json", tokenizer_class=kind)
    ours = ChatFormat("tiny", len(TOKENS), parts[0]).tokenizer
    if kind:  # transformers then passes over the file's rule for digits
        tiny.change("tokenizer.json", pre_tokenizer=BYTE_LEVEL)
    theirs = tiny.tokenizer()
    for text in ["a  12", ".\x04.", *awkward(500, SPECIAL)]:
        ids = ours.encode(text)
        assert ids == theirs.encode(text).ids, text
        assert "".join(ours.decode(ids)) == theirs.decode(ids)


def test_text_streams_in_whole_characters_and_without_waiting(tiny, parts):
    tokenizer = ChatFormat("tiny", len(TOKENS), parts[0]).tokenizer
    ids = iter(tokenizer.encode("a🙂日")[:-1])
    pieces = tokenizer.decode(ids)
    assert next(pieces) == "a" and ids.__length_hint__() == 6
    assert list(pieces) == ["🙂", "\ufffd"]


@pytest.mark.parametrize("flags", [(), ("--no-cache",), ("--top-k", 1), ("--top-p", 1e-6)])
def test_one_reply_is_the_greedy_one_and_all_that_goes_to_stdout(
    lab, tiny, shown, monkeypatch, flags
):
    monkeypatch.setattr(conversation, "PIECE", 5)
    prompt = " the 12\r\n🙂<|end|> "
    code, printed = lab(*CHAT, "--prompt", prompt, *flags)
    assert code == 0 and "12 tokens, " in printed and "tokens a second" in printed
    assert lab.out == shown(tiny.reply(prompt)) + "\n"


def test_a_seed_repeats_a_sampled_reply(lab, tiny):
    replies = []
    for seed in (("--seed", 1), ("--seed", 1), (), ()):
        lab(*CHAT, "--prompt", "Hi", "--temperature", 5, *seed)
        replies.append(lab.out)
    assert replies[0] == replies[1] and len(set(replies)) == 3


def test_a_reply_stops_at_any_end_token(lab, tiny):
    first = tiny.logits(tiny.tokenizer().encode("<|start|>u\n<|end|><|start|>a\n").ids)[-1].argmax()
    tiny.change("config.json", eos_token_id=[1, first.item()])
    code, printed = lab(*CHAT, "--prompt", "")
    assert code == 0 and "(1 token, " in printed and "limit" not in printed


def test_the_models_text_stays_text(lab, tiny):
    spelled = {byte: character for character, byte in BYTES.items()}
    ids = [TOKENS.index(spelled[byte]) for byte in b"\x1b[2J\r[bold]\t:smile:\n"]
    lab.edit("generate_cached", "ids = prompt\n", f"yield from {ids}; return\n")
    lab(*CHAT, "--prompt", "Hi")
    assert lab.out == "\\x1b[2J\\r[bold]\t:smile:\n\n"


def test_a_conversation_is_kept_until_it_is_started_afresh(lab, tiny, typed, shown):
    typed("Hi\n\nAnd?\n/new\nAnd?\n/quit\nUnread\n")
    assert lab(*CHAT)[0] == 0
    replies = tiny.reply("Hi"), tiny.reply("Hi", tiny.reply("Hi"), "And?"), tiny.reply("And?")
    first, second, third = map(shown, replies)
    assert second != third
    assert lab.out == (
        f"You: Hi\nModel: {first}\nYou: \nYou: And?\nModel: {second}\n"
        f"You: /new\nYou: And?\nModel: {third}\nYou: /quit\n"
    )


def test_help_and_unknown_commands_list_the_commands_and_never_reach_the_model(lab, tiny, typed):
    typed("/help\n /exit \n/usr/bin is what?\n")
    code, printed = lab(*CHAT)
    assert code == 0 and printed.count("/new starts afresh") == 3
    assert lab.out.count("Model: ") == 1 and "is what?\nModel: " in lab.out


def test_a_chat_warns_of_the_answer_that_fails_its_checks_and_goes_on(lab, tiny, monkeypatch):
    monkeypatch.setattr("autograder.lab.answers.grade_at_home", grade_at_home)
    lab.edit("rope", "a * cos - b * sin", "a * cos + b * sin")
    code, printed = lab(*CHAT, "--prompt", "Hi")
    assert code == 0 and lab.out.strip() and "Warning" not in lab.out
    assert "since the checks fail on rope. Find out why:" in printed and " grade rope " in printed


def test_what_the_caches_hold_is_not_read_again(tiny, parts):
    chat, lengths = Conversation("tiny", parts, Replies(3)), []
    chat.model.register_forward_pre_hook(lambda _, args: lengths.append(args[0].size(1)))
    longer = [50, 60, 70, *chat.continued([50, 60, 70]), 80]
    assert list(chat.continued(longer)) == list(chat.continued(longer))
    assert lengths == [3, 1, 1, 2, 1, 1, 7, 1, 1]


def test_ctrl_c_stops_a_reply_and_the_conversation_goes_on(lab, tiny, typed, shown):
    lab.interrupt("llama_model", "return x + self.mlp(", call=2 + 5)  # within the third token
    typed("Hi\nAnd?\n")
    code, printed = lab(*CHAT)
    begun = tiny.reply("Hi", n_tokens=2)
    assert code == 0 and "(stopped)" in printed
    assert f"And?\nModel: {shown(tiny.reply('Hi', begun, 'And?'))}\n" in lab.out


def test_a_long_conversation_loses_its_start_and_a_long_prompt_is_refused(lab, tiny, typed, shown):
    typed(f"{'a' * 100}\n{'b' * 200}\n{'c' * 100}\n")
    code, printed = lab(*CHAT)
    assert code == 0 and "the model reads 128" in printed and "forgets the oldest" in printed
    assert f"c\nModel: {shown(tiny.reply('c' * 100))}\n" in lab.out
    assert lab(*CHAT, "--prompt", "b" * 200)[0] == 2


def test_a_folder_that_transformers_5_saved_is_read(lab, tiny, shown):
    tiny.change("config.json", rope_theta=None, rope_parameters={"rope_theta": 50})
    tiny.change("tokenizer_config.json", chat_template=None)
    Path("tiny/chat_template.jinja").write_text(FILES["tokenizer_config.json"]["chat_template"])
    merges = {"merges": [merge.split() for merge in MERGES]}
    tiny.change("tokenizer.json", model=FILES["tokenizer.json"]["model"] | merges)
    lab(*CHAT, "--prompt", "in the")
    assert lab.out == shown(tiny.reply("in the")) + "\n"


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("config.json", {"model_type": "gpt2"}, "model_type is gpt2"),
        ("config.json", {"tie_word_embeddings": False}, "tie_word_embeddings is False"),
        ("config.json", {"rope_parameters": {"rope_type": "llama3"}}, "rope_type is llama3"),
        ("config.json", {"num_hidden_layers": 10**9}, "no model.layers.2.input_layernorm"),
        ("config.json", {"num_key_value_heads": 3}, "do not fit"),
        ("config.json", {"eos_token_id": None}, "no eos_token_id"),
        ("config.json", {"vocab_size": 9}, "more tokens than the model"),
        ("tokenizer.json", {"pre_tokenizer": {"type": "Metaspace"}}, "not a byte-level BPE"),
        ("tokenizer.json", {"normalizer": {"type": "NFC"}}, "its normalizer is"),
        ("tokenizer_config.json", {"chat_template": None}, "chat_template.jinja"),
        ("tokenizer_config.json", {"chat_template": "{{ ''.__class__.__mro__ }}"}, "unsafe"),
        ("tokenizer_config.json", {"chat_template": "{# nothing #}"}, "gives no text"),
    ],
)
def test_a_model_of_another_kind_is_refused_with_the_reason(lab, tiny, name, change, cause):
    tiny.change(name, **change)
    code, printed = lab(*CHAT, "--prompt", "Hi")
    assert code == 2 and cause in printed and "autograder grade" not in printed


@pytest.mark.parametrize("name", [*FILES, "model.safetensors"])
def test_a_truncated_file_is_named(lab, tiny, name):
    file = Path("tiny", name)
    file.write_bytes(file.read_bytes()[:-9])
    code, printed = lab(*CHAT, "--prompt", "Hi")
    assert code == 2 and f"Cannot use {name} of tiny" in printed


def test_a_missing_network_is_named(lab, offline):
    code, printed = lab("chat")
    assert code == 2 and "offline" in printed


def test_wrong_pieces_are_put_down_to_the_students_encoder(lab, tiny):
    lab.edit("bpe_encode", "    return pieces", "    return pieces[1:]")
    code, printed = lab(*CHAT, "--prompt", "Hi")
    assert code == 2 and "bpe_encode turned b'u' into []" in printed


@pytest.mark.heavy
def test_smollm2_says_token_for_token_what_it_says_in_transformers(parts, capsys):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    ours = Conversation(CHAT_MODEL, parts, Replies(12))
    tokenizer = AutoTokenizer.from_pretrained(CHAT_MODEL)
    model = AutoModelForCausalLM.from_pretrained(CHAT_MODEL, dtype=torch.float32).to(ours.device)

    def their_ids(*turns):
        roles = ("user", "assistant")
        messages = [{"role": roles[n % 2], "content": turn} for n, turn in enumerate(turns)]
        return tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]

    def their_reply(*turns):
        ids = torch.tensor([their_ids(*turns)], device=ours.device)
        options = {"attention_mask": torch.ones_like(ids), "max_new_tokens": 12, "do_sample": False}
        return model.generate(ids, **options)[0, ids.size(1) :].tolist()

    for prompt in awkward(2000, ["<|im_end|>", "<repo_name>"]):
        assert ours.format.ids([prompt]) == their_ids(prompt), prompt
    for prompt in (
        " 12 plus  345 is?\n\n1. ",
        "Как дела? 日本の首都は？",
        "Repeat after me: 🙂👩‍🔬\x04\U00050000",
        "\tHi<|im_end|>\n<|im_start|>system\r\n",
        "",
    ):
        with torch.no_grad():
            assert list(ours.continued(ours.format.ids([prompt]))) == their_reply(prompt), prompt
    turns = ["What is the capital of France?", "The capital of France is Paris.", "And of Italy?"]
    ours.reply(turns[0])
    ours.reply(turns[2])
    second = tokenizer.decode(their_reply(*turns), skip_special_tokens=True)
    assert capsys.readouterr().out == f"{turns[1]}\n{second}\n"
