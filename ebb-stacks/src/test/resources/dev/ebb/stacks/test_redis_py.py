import unittest

from redis.exceptions import LockNotOwnedError, ResponseError, WatchError

import ebb


class RedisPyTest(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(ebb.connect())
        self.client.flushall()

    def test_a_released_lock_is_free(self):
        rival = self.client.lock("lock", blocking=False)
        with self.client.lock("lock", timeout=10):
            self.assertFalse(rival.acquire())
        self.assertTrue(rival.acquire())

    def test_an_extended_lock_is_lost_when_its_time_is_up(self):
        lock = self.client.lock("lock", timeout=10)
        rival = self.client.lock("lock", blocking=False)
        lock.acquire()
        ebb.advance(4000)
        lock.extend(5)
        self.assertEqual(self.client.pttl("lock"), 11_000)
        lock.reacquire()

        ebb.advance(10_000)
        self.assertFalse(rival.acquire())
        ebb.advance(1)
        self.assertTrue(rival.acquire())
        self.assertRaises(LockNotOwnedError, lock.release)
        self.assertTrue(rival.owned())

    def test_a_pipeline_is_sent_whole_before_any_reply_is_read(self):
        value = b"x" * 10_000
        pipeline = self.client.pipeline(transaction=False)
        for number in range(2000):
            pipeline.set(number, value, px=1 + number).get(number)
        self.assertEqual(pipeline.execute(), [True, value] * 2000)

        ebb.advance(1501)
        self.assertEqual(self.client.exists(*range(2000)), 500)

    def test_a_transaction_loads_its_script_and_runs_past_an_error(self):
        double = self.client.register_script("return 2 * redis.call('get', KEYS[1])")
        pipeline = self.client.pipeline()
        pipeline.incrby("hits", 21).lpush("hits", "x").expire("hits", 60)
        double(keys=["hits"], client=pipeline)

        hits, error, expiring, doubled = pipeline.execute(raise_on_error=False)
        self.assertEqual((hits, expiring, doubled), (21, True, 42))
        self.assertIsInstance(error, ResponseError)

    def test_a_transaction_fails_when_a_watched_key_expires(self):
        self.client.set("stock", 1, ex=1)
        with self.client.pipeline() as pipeline:
            pipeline.watch("stock")
            ebb.advance(1001)
            pipeline.multi()
            pipeline.decr("stock")
            self.assertRaises(WatchError, pipeline.execute)
        self.assertIsNone(self.client.get("stock"))
