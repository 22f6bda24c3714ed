import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file
from tokenizers import Tokenizer

import agentsite
from guidelines.index.embedders import DEFAULT_MODEL, EmbeddingError, make_embedder
from guidelines.index.embedders.convert import converted
from guidelines.index.embedders.tokenizing import load_tokenizer
from tests.support.embedding_service import embeddings
from tests.support.web_service import WebService

AWKWARD = ["", "  ", "a\x00b", "\ud800", "🙂", "word " * 5000]


@pytest.fixture(scope="module")
def default():
    return make_embedder(DEFAULT_MODEL)


def test_translations_are_nearer_than_other_subjects(default):
    order, *others = default.embed(
        ["Where is my order?", "我的订单在哪里？", "Di mana pesanan saya?", "Nice weather today"]
    )
    chinese, indonesian, weather = np.array(others) @ order
    assert min(chinese, indonesian) > 0.6 > 0.3 > weather


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.text(st.characters()) | st.sampled_from(AWKWARD), max_size=4))
def test_any_texts_give_unit_rows(default, texts):
    vectors = default.embed(texts)
    assert vectors.shape == (len(texts), 384)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)


def test_texts_have_the_tokens_that_the_models_own_tokenizer_gives():
    path = converted(DEFAULT_MODEL) / "tokenizer.json"
    ours, reference = load_tokenizer(path), Tokenizer.from_file(str(path)).compile()
    catalogues = Path(agentsite.__file__).parent.glob("locale/*/*/django.po")
    texts = [line for file in catalogues for line in file.read_text("utf-8").splitlines()]
    texts += [f"a{chr(code)}b {chr(code)}" for code in range(1, 0x3100)]
    texts += [
        "ＯＲＤ－１０４２，\u3000好吗‼️",
        "❤️ 👍🏽 \U0001fae8\U0001fae8",
        "cafe\u0301",
        "word " * 500,
    ]
    assert len(texts) > 20_000
    assert [text for text in texts if ours(text) != list(reference.encode(text).ids)] == []


def test_a_vector_depends_neither_on_its_batch_nor_on_its_thread(default):
    texts = [f"order {n} " + "is very late " * (n % 7) for n in range(24)]
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(default.embed, [[text] for text in texts])))
    assert (alone * default.embed(texts)).sum(axis=1).min() > 0.995


def test_a_message_overtakes_a_bulk_job(default):
    default.embed(["warm"])
    with ThreadPoolExecutor(1) as pool:
        bulk = pool.submit(default.embed, ["please tell me where my parcel has got to"] * 400)
        for _ in range(3):
            default.embed(["hello"])
        assert not bulk.done()


@pytest.mark.parametrize(
    "model", ["sentence-transformers/all-MiniLM-L12-v2", "intfloat/e5-small-v2"]
)
def test_models_that_pad_or_crowd_their_vectors_share_the_default_scale(model):
    card, stolen, weather = make_embedder(model).embed(
        ["I lost my card", "my card has gone missing", "what is the weather on Mars"]
    )
    assert card @ stolen > 0.6 > 0.3 > card @ weather


def test_names_tell_models_apart_without_loading_them():
    embedders = [
        make_embedder("nobody/one"),
        make_embedder("nobody/two"),
        make_embedder("nobody/one", base_url="http://service.invalid/v1"),
        make_embedder("nobody/one", base_url="http://ana:secret@other.invalid/v1"),
    ]
    names = {embedder.name for embedder in embedders}
    assert len(names) == 4
    assert "secret" not in str(names)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A one-layer BERT with random weights, and a cache of its own."""
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "model"
    (folder / "1_Pooling").mkdir(parents=True)
    words = ["[UNK]", "red", "green", "blue"]
    config = {
        "model_type": "bert",
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "max_position_embeddings": 8,
    }
    write(folder / "config.json", config)
    vocabulary = {word: n for n, word in enumerate(words)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "WordPiece",
            "vocab": vocabulary,
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    write(folder / "tokenizer.json", tokenizer)

    random = np.random.default_rng(0)
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(size=(rows, 32))
        for name, rows in [("word", len(words)), ("position", 8), ("token_type", 2)]
    }
    layer = "encoder.layer.0"
    for name in ["embeddings", f"{layer}.attention.output", f"{layer}.output"]:
        weights[f"{name}.LayerNorm.weight"] = np.ones(32)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(32)
    attention = [f"attention.self.{part}" for part in ("query", "key", "value")]
    for name in [*attention, "attention.output.dense", "intermediate.dense", "output.dense"]:
        weights[f"{layer}.{name}.weight"] = random.normal(size=(32, 32)) / 100
        weights[f"{layer}.{name}.bias"] = np.zeros(32)
    save_file(weights, folder / "model.safetensors")
    return folder


def write(path, content):
    path.write_text(json.dumps(content))


def cosine(folder, first, second):
    one, other = make_embedder(str(folder)).embed([first, second])
    return one @ other


def test_a_folder_is_read_with_its_own_pooling(folder):
    before = make_embedder(str(folder)).name
    assert cosine(folder, "red green green", "red blue blue") < 0.9
    write(folder / "1_Pooling" / "config.json", {"pooling_mode_cls_token": True})
    assert cosine(folder, "red green green", "red blue blue") > 0.99
    assert make_embedder(str(folder)).name != before


def test_a_folder_is_read_with_its_own_length_and_prefix(folder):
    write(folder / "sentence_bert_config.json", {"max_seq_length": 2})
    assert cosine(folder, "red green green", "red green blue") > 0.999
    assert cosine(folder, "red green", "red blue") < 0.99
    prompts = {"prompts": {"query": "blue "}, "default_prompt_name": "query"}
    write(folder / "config_sentence_transformers.json", prompts)
    assert cosine(folder, "red green", "red blue") > 0.999


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", {"model_type": "t5"}, "its architecture is t5"),
        ("modules.json", [{"type": "sentence_transformers.models.Dense"}], "a Dense layer"),
        ("1_Pooling/config.json", {"pooling_mode_lasttoken": True}, "pools by lasttoken"),
        ("model.safetensors", "cut short", "could not be loaded"),
    ],
)
def test_a_model_that_would_give_wrong_vectors_is_refused(folder, name, content, cause):
    write(folder / name, content)
    with pytest.raises(EmbeddingError, match=cause):
        make_embedder(str(folder)).embed(["red"])


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(EmbeddingError, match="absent is not a folder"):
        make_embedder(str(tmp_path / "absent")).embed(["red"])


def start(model, **environment):
    code = (
        "import sys; from guidelines.index.embedders import make_embedder; "
        "print(make_embedder(sys.argv[1]).dimensions)"
    )
    return subprocess.Popen(
        [sys.executable, "-c", code, str(model)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment,
        stdout=subprocess.PIPE,
        text=True,
    )


def test_processes_that_start_together_convert_once(folder, tmp_path):
    cache = tmp_path / "shared"
    processes = [start(folder, HF_ASSETS_CACHE=str(cache)) for _ in range(3)]
    assert [process.communicate()[0].strip() for process in processes] == ["32"] * 3
    assert len(list(cache.rglob("model.bin"))) == 1


class Service(ThreadingHTTPServer):
    """Embeds a text as [its length, 1], and lists the vectors backwards."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.status, self.reply = [], 200, None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        data = [{"index": n, "embedding": [len(t), 1]} for n, t in enumerate(request["input"])]
        reply = self.server.reply or {"data": data[::-1]}
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_error(404)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with Service() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def remote(service):
    return make_embedder("small", base_url=service.url, api_key="sk-secret", scaled=False)


def test_a_prepared_model_never_asks_the_hub(default, service):
    default.embed(["prepare it"])
    assert start(DEFAULT_MODEL, HF_ENDPOINT=service.url).communicate()[0].strip() == "384"
    assert service.requests == []


def test_a_service_is_asked_in_batches_and_read_by_index(service, remote):
    vectors = remote.embed(["x" * n for n in range(1, 71)])
    assert np.allclose(vectors[:, 0] / vectors[:, 1], range(1, 71))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert remote.dimensions == 2
    assert [len(request["input"]) for request in service.requests] == [32, 32, 6]
    assert service.requests[0]["key"] == "Bearer sk-secret"


def test_a_crowded_model_behind_a_service_gets_the_scale_that_it_has_locally(default):
    def crowded(request):
        rows = default.embed([text.removeprefix("query: ") for text in request.body["input"]])
        return {"data": [{"embedding": [*row.tolist(), 2]} for row in rows]}

    texts = ["I lost my card", "my card has gone missing", "what is the weather on Mars"]
    with WebService() as e5:
        e5.routes["/embeddings"] = crowded
        card, missing, weather = make_embedder("intfloat/e5-small", base_url=e5.url).embed(texts)
        raw = make_embedder("intfloat/e5-small", base_url=e5.url, scaled=False).embed(texts)

    assert raw[0] @ raw[2] > 0.7
    assert card @ missing > 0.6 > 0.3 > card @ weather
    assert e5.received[0].body["input"][0] == "query: I lost my card"


def test_a_service_that_takes_ten_texts_a_call_gets_no_more_once_it_has_said_so():
    def ten_at_most(request):
        too_many = (400, {"error": {"message": "batch size is invalid"}}, {})
        return too_many if len(request.body["input"]) > 10 else embeddings(request)

    texts = [f"parcel {n}" for n in range(40)]
    with WebService() as service:
        service.routes["/embeddings"] = embeddings
        expected = make_embedder("small", base_url=service.url).embed(texts)
        service.routes["/embeddings"] = ten_at_most
        embedder = make_embedder("small", base_url=service.url)
        assert np.allclose(embedder.embed(texts), expected)
        service.received.clear()
        embedder.embed(texts)

    assert max(len(request.body["input"]) for request in service.received) <= 10


def test_a_huge_reply_is_abandoned(service, remote):
    service.reply = " " * 21_000_000
    with pytest.raises(EmbeddingError, match="sent more than"):
        remote.embed(["hi"])


def test_a_service_gets_only_texts_that_it_can_take(service, remote):
    assert remote.embed([]).shape == (0, 2)
    assert len(remote.embed(AWKWARD)) == len(AWKWARD)
    assert all(0 < len(text.encode()) <= 4000 for text in service.requests[-1]["input"])


def test_the_openai_key_is_not_sent_to_another_service(service, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    make_embedder("small", base_url=service.url).embed(["hi"])
    assert "sk-private" not in service.requests[0]["key"]


@pytest.mark.parametrize(
    "reply",
    [
        "<html>Welcome</html>",
        {"data": []},
        {"data": None},
        {"data": [{"index": 0, "embedding": [1, 2]}] * 2},
        {"data": [{"embedding": [1, 2]}, {"embedding": [1]}]},
        {"data": [{"embedding": [0, 0]}] * 2},
        {"data": [{"embedding": [None, 1]}] * 2},
        {"data": [{"embedding": []}] * 2},
        {"data": [{"embedding": "AAAA"}] * 2},
    ],
)
def test_a_malformed_reply_is_refused(service, remote, reply):
    service.reply = reply
    with pytest.raises(EmbeddingError, match="Check that"):
        remote.embed(["one", "two"])


@pytest.mark.parametrize(
    ("status", "remedy"), [(401, "the key"), (404, "model name"), (429, "quota"), (503, "later")]
)
def test_a_refusal_names_its_remedy_and_not_the_key(service, remote, status, remedy):
    service.status, service.reply = status, {"error": {"message": "no luck with sk-secret"}}
    with pytest.raises(EmbeddingError, match=remedy) as caught:
        remote.embed(["hi"])
    assert "sk-secret" not in str(caught.value)


def test_a_service_that_changes_size_is_noticed(service, remote):
    remote.embed(["hi"])
    service.reply = {"data": [{"index": 0, "embedding": [1, 2, 3]}]}
    with pytest.raises(EmbeddingError, match="from 2 to 3"):
        remote.embed(["hi"])


def test_a_silent_service_times_out(monkeypatch):
    monkeypatch.setattr("guidelines.index.embedders.service.TIMEOUT", 0.05)
    with Service() as silent, pytest.raises(EmbeddingError, match="did not answer"):
        make_embedder("small", base_url=silent.url).embed(["hi"])
