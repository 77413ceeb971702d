from concurrent.futures import ThreadPoolExecutor

from monitor.store import replicas
from monitor.store.leases import Leases, is_held, release, revoke


def take(db, replica):
    replicas.beat(db, replica)
    with db.write() as session:
        return Leases(db, replica, timeout=20).take(session, "work")


def test_one_of_many_replicas_gets_a_lease_whether_it_is_new_or_void(db, clock):
    for generation in ("first", "second"):
        with ThreadPoolExecutor(6) as pool:
            leases = list(pool.map(take, [db] * 6, [f"{generation} {n}" for n in range(6)]))
        assert sum(lease is not None for lease in leases) == 1
        clock.advance(seconds=21)


def test_a_lease_holds_while_its_replica_beats_and_no_longer(db, clock):
    first = take(db, "paused")
    clock.advance(seconds=19)
    assert take(db, "other") is None
    with db.read() as session:
        assert Leases(db, "other", timeout=20).held_by_others(session) == {"work"}
    clock.advance(seconds=2)
    second = take(db, "other")
    with db.write() as session:
        assert (is_held(session, first), release(session, first)) == (False, False)
        assert (is_held(session, second), release(session, second)) == (True, True)
    assert take(db, "paused")


def test_a_lease_that_is_taken_again_or_revoked_is_lost(db):
    first, second = take(db, "same"), take(db, "same")
    with db.write() as session:
        assert (is_held(session, first), is_held(session, second)) == (False, True)
        revoke(session, "work")
        assert not is_held(session, second)
