import threading

import pytest
from sqlalchemy import func, insert, select
from sqlalchemy.exc import IntegrityError

from fixtures.servers import free_port
from platctl.errors import PlatctlError
from platctl.store.schema.revisions import open_store
from platctl.store.tables.plant import billet, heat, lab_result


def heats(connection):
    return connection.scalar(select(func.count()).select_from(heat))


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(IntegrityError), store.writing() as connection:
        connection.execute(insert(heat).values(name="1"))
        connection.execute(insert(billet).values(heat_id=99, name="orphan"))
    with store.reading() as connection:
        assert heats(connection) == 0


@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_only_finite_values_are_stored(store, value):
    row = {"sample_id": 1, "property_id": 1, "value": value, "load_id": 1, "source_row": 1}
    with pytest.raises(IntegrityError), store.writing() as connection:
        connection.execute(insert(lab_result).values(row))


def test_a_reader_keeps_its_snapshot_and_cannot_write(store):
    with pytest.raises(PlatctlError, match=r"read-?only"), store.reading() as reader:
        assert heats(reader) == 0
        with store.writing() as writer:
            writer.execute(insert(heat).values(name="1"))
        assert heats(reader) == 0
        reader.execute(insert(heat).values(name="2"))


def test_a_second_writer_waits_and_sees_the_first(store):
    waiting, seen = threading.Event(), []

    def second():
        with store.writing(lambda *_: waiting.set()) as connection:
            seen.append(heats(connection))

    thread = threading.Thread(target=second)
    with store.writing() as connection:
        connection.execute(insert(heat).values(name="1"))
        thread.start()
        assert waiting.wait(30)
    thread.join()
    assert seen == [1]


@pytest.mark.parametrize(
    "template",
    [
        "postgresql://me:s3cret@127.0.0.1:{}/x",
        "postgresql://me@127.0.0.1:{}/x?password=s3cret",
        "postgresql://me:a@s3cret@127.0.0.1:{}/x",
        "postgresql://me:s3cret@/x?host=127.0.0.1&port={}x",
        "postgresql://me:s3cret\udcff@127.0.0.1:{}/x",
        "mysql://me:s3cret@127.0.0.1:{}/x",
    ],
)
def test_an_error_never_shows_the_password(template):
    with pytest.raises(PlatctlError) as failure:
        open_store(template.format(free_port()))
    assert "s3cret" not in str(failure.value)
    assert "\n" not in str(failure.value)


@pytest.mark.parametrize("name", ["workspace", "full_heats"])
def test_a_name_in_a_failure_is_not_taken_for_a_full_disk(store, name):
    with pytest.raises(PlatctlError, match=name) as failure, store.reading() as connection:
        connection.exec_driver_sql(f"SELECT * FROM {name}")
    assert "disk" not in failure.value.remedy
