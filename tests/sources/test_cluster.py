"""Against a real cluster of two worker processes on loopback."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import dask.bag
import dask.dataframe
import pandas as pd
import psutil
import pytest
import writers
from conftest import ENGLISH, command, refusal, rows_of, run
from distributed import Client, LocalCluster

from textgain import InputError, KeywordGroups, KeywordSelector, Vocabulary, read_corpus
from textgain.corpus.census import Census
from textgain.sources import cluster


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local, Client(local) as client:
        yield client


@pytest.fixture
def scheduler(client):
    client.wait_for_workers(2)
    return "--scheduler", client.scheduler.address


@pytest.fixture(scope="module")
def files(news, tmp_path_factory):
    folder = tmp_path_factory.mktemp("news")
    return {suffix: writers.save(folder / f"news.{suffix}", *news) for suffix in ("jsonl", "parquet")}


def test_groups_from_a_cluster_know_their_documents(scheduler, files, news, tmp_path):
    run("select", files["jsonl"], "--groups", 20, "-k", 3000, *scheduler, "-o", tmp_path / "groups.zip")
    rows = Vocabulary.load(tmp_path / "groups.zip").transform(news[0])
    assert abs(rows - KeywordGroups(20, k=3000).fit_transform(*news)).max() < 1e-9


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "folder"])
def test_the_result_is_identical(scheduler, files, real, kind):
    source = [real / "20news/train", "--encoding", "latin-1"] if kind == "folder" else [files[kind]]
    corpus = read_corpus(source[0])
    assert len(cluster.split_corpus(corpus, Census(corpus.options), 6)) > 2
    here, there = run("select", *source), run("select", *source, *scheduler)
    assert (there.stdout, there.stderr) == (here.stdout, here.stderr)


def test_keywords_shares_several_labels_and_count(scheduler, real, tmp_path):
    paths = [real / f"reuters-{part}.jsonl.gz" for part in ("train", "test")]
    for arguments in (
        ["keywords", *paths],
        ["select", *paths, "-k", "2%", "--method", "round-robin", "--stop-words", "english"],
    ):
        assert rows_of(*arguments, *scheduler) == rows_of(*arguments)
    run("count", ENGLISH, "-o", tmp_path / "c", *scheduler)
    assert rows_of("select", tmp_path / "c") == rows_of("select", ENGLISH)


def test_strata_and_all_phrases_on_a_cluster(scheduler):
    reviews = "keywords", ENGLISH.parent / "reviews.csv", "--label", "verdict", "--within", "product", "--within-length"
    assert rows_of(*reviews, *scheduler) == [pytest.approx(row) for row in rows_of(*reviews)]
    assert "stopped working" in [row["term"] for row in rows_of(*reviews, "--phrases", "-k", "all", *scheduler)]


def test_where_counts_the_rows_of_every_part(scheduler, tmp_path):
    for number, answer in enumerate(["yes", "no"]):
        (tmp_path / f"part-0000{number}.csv").write_text(f"text,label,ok\nsalt,a,{answer}\nmoon,b,{answer}\n")
    arguments = ["select", tmp_path, "--where", "ok=yes"]
    here, there = run(*arguments), run(*arguments, *scheduler)
    assert (there.stdout, there.stderr) == (here.stdout, here.stderr)
    assert "2 rows left out" in there.stderr
    assert "ok holds 'no', 'yes'" in refusal("select", tmp_path, "--where", "ok=maybe", *scheduler)


def start_and_wait(client, arguments):
    """Start a command, and return once a worker holds some of its counts while others are still to come."""
    process = subprocess.Popen(command(*arguments), stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
    while process.poll() is None:
        for worker, keys in client.has_what().items():
            if any("getitem" in str(key) for key in keys) and "_count_part" in str(client.processing()):
                return process, worker
        time.sleep(0.01)
    pytest.fail("the command ended before it could be disturbed")


def test_a_worker_is_killed_midway(client, scheduler, files):
    arguments = ["select", files["jsonl"], "--ngrams", 3]
    pids = client.run(os.getpid)
    process, worker = start_and_wait(client, [*arguments, *scheduler])
    os.kill(pids[worker], signal.SIGKILL)
    assert process.communicate(timeout=120)[0] == run(*arguments).stdout


def test_ctrl_c_stops_the_command(client, scheduler, files):
    process, _ = start_and_wait(client, ["select", files["jsonl"], "--ngrams", 3, *scheduler])
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, output, errors.strip()) == (130, "", "textgain: interrupted")


def test_a_bad_line_on_a_worker_is_named(scheduler, files, tmp_path):
    (tmp_path / "bad.jsonl").write_bytes(files["jsonl"].read_bytes() + json.dumps({"text": "no label"}).encode())
    assert "bad.jsonl, line 11315: the label is missing" in refusal("select", tmp_path / "bad.jsonl", *scheduler)
    assert "none.csv: cannot read" in refusal("select", tmp_path / "none.csv", *scheduler)
    assert "needs the document-term matrix" in refusal("select", ENGLISH, "--method", "forward", *scheduler)
    assert "--dedupe" in refusal("select", ENGLISH, "--dedupe", *scheduler)


def test_an_unreachable_scheduler():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        said = refusal("select", ENGLISH, "--scheduler", address, patience=(0.2, 0))
        assert f"cannot reach a Dask scheduler at {address}" in said


def test_the_last_worker_dies(files):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **options) as local,
        Client(local, set_as_default=False) as own,
    ):
        arguments = command("select", files["jsonl"], "--ngrams", 3, "--scheduler", local.scheduler_address)
        process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
        while process.poll() is None and "_count_part" not in str(own.processing()):
            time.sleep(0.01)
        local.sync(local.workers[0].close, timeout=1)
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, len(errors.splitlines())) == (1, 1)
    assert "lost its last worker" in errors


def test_the_suggested_scheduler_and_worker_run_and_listen_on_loopback_only(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
    arguments = "select", ENGLISH, "--scheduler", f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        servers = []
        for extra, patience in ((["--port", str(port)], (0.2, 0)), ([], (10, 0.2))):
            words = shlex.split(refusal(*arguments, patience=patience).split("`")[1])
            server = psutil.Popen([sys.executable, "-m", *words, *extra], cwd=tmp_path, stderr=subprocess.DEVNULL)
            servers.append(stack.enter_context(server))
            stack.callback(server.terminate)
            while server.poll() is None and not server.net_connections():
                time.sleep(0.1)
        assert rows_of(*arguments) == rows_of("select", ENGLISH)
        processes = [process for server in servers for process in (server, *server.children(recursive=True))]
        sockets = [found for process in processes for found in process.net_connections() if found.status == "LISTEN"]
        assert {found.laddr.ip for found in sockets} == {"127.0.0.1"}


def test_shuffled_columns_keep_their_labels():
    frame = pd.DataFrame({"id": range(4000), "text": ["up", "down"] * 2000, "label": ["a", "b"] * 2000})
    with dask.config.set({"scheduler": "threads", "dataframe.shuffle.method": "disk"}):
        shuffled = dask.dataframe.from_pandas(frame.sample(frac=1, random_state=0), npartitions=8, sort=False).shuffle(
            "id"
        )
        for columns in ((shuffled.text, shuffled.label), (shuffled[["text"]], shuffled.label.str.upper())):
            assert KeywordSelector().fit(*columns).scores_.tolist() == [1, 1]


def test_data_frames_and_bags(client, sample):
    texts, labels = sample
    expected = KeywordSelector(40).fit(texts, labels)
    frame = dask.dataframe.from_pandas(pd.DataFrame({"text": texts, "label": labels}), npartitions=5)
    pairs = dask.bag.from_sequence(zip(texts, labels, strict=True), partition_size=1)
    records = pairs.map(lambda pair: {"text": pair[0], "label": pair[1]})
    with_empty_partition = dask.bag.concat([pairs.filter(lambda _: False).repartition(1), pairs.repartition(2)])
    for arguments in ([frame], [frame["text"], frame["label"]], [pairs], [records], [with_empty_partition]):
        selector = KeywordSelector(40).fit(*arguments)
        assert (selector.vocabulary_.table(), selector.keywords_) == (expected.vocabulary_.table(), expected.keywords_)
    assert (KeywordSelector(40).fit_transform(frame["text"], frame["label"]) != expected.transform(texts)).nnz == 0
    with pytest.raises(InputError, match="needs the document-term matrix"):
        KeywordSelector(method="compact").fit(frame)
