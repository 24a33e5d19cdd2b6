"""Fields inside lists of objects, as in the logs of judges and APIs."""

import json

from metrics.reading.dataset import ReadOptions, Source, columns, load

TRUTH, SAID = ["left", "right"] * 4, ["left", "right"] * 3 + ["right", "left"]  # 6 of 8 agree


def lines(records):
    return "\n".join(map(json.dumps, records))


def log(fields):
    rows = enumerate(zip(TRUTH, SAID, strict=True))
    return lines({"label": truth, **fields(at, said)} for at, (truth, said) in rows)


def columns_of(*records):
    return columns(load([Source("p.jsonl", lines(records * 2).encode())]), ReadOptions())


def test_the_only_verdict_is_found(read, write):
    found = read(write(log(lambda _, said: {"runs": [{"decision": said}]}), "p.jsonl"))
    assert found.results == [(0.75, None)]


def test_an_api_response(read, write):
    def response(_, said):
        return {"response": {"choices": [{"index": 0, "message": {"content": said}}]}}

    path = write(log(response), "p.jsonl")
    assert read(path, "--predicted", "response.choices[0].message.content").results[0][0] == 0.75


def test_the_last_of_lists_that_differ_in_length(read, write):
    def chat(at, said):
        return {"messages": [{"content": "Which?"}] * (at % 3) + [{"content": said}]}

    path = write(log(chat), "p.jsonl")
    assert read(path, "--predicted", "messages[-1].content").results[0][0] == 0.75


def test_rows_without_the_item_are_left_out(read, write):
    def runs(at, said):
        return {"runs": {0: [], 1: None, 2: "timeout", 3: [None]}.get(at, [{"decision": said}])}

    found = read(write(log(runs), "p.jsonl"), "--predicted", "runs[0].decision")
    assert (found.rows, found.rows_left_out, found.results[0][0]) == (4, 4, 0.5)


def test_items_take_the_place_of_their_list():
    record = {"runs": [{"a": 1, "votes": [{"b": 2}]}, {"a": 3}], "tags": ["x", "y"]}
    assert columns_of(record) == [
        "runs[0].a",
        "runs[0].votes[0].b",
        "runs[1].a",
        "tags",
    ]


def test_long_lists_leave_room_for_other_fields():
    token = {"token": "a", "top": [{"token": "b", "logprob": -1.5}] * 20}
    names = columns_of({"tokens": [token] * 500, "runs": [{"decision": "a"}] * 3})
    assert 250 < len(names) <= 300
    assert {"runs[2].decision", "tokens[0].top[1].logprob", "tokens[-1].token"} <= set(names)


def test_items_never_pass_the_column_limit():
    record = {f"c{at}": 1 for at in range(4_998)} | {"runs": [{"a": 1, "b": 2}]}
    assert len(columns_of(record)) == 4_999
    assert columns_of({"runs": [{f"c{at}": 1 for at in range(6_000)}]}) == ["runs"]
