import unittest

from celery import Celery, chord
from celery.contrib.testing.worker import start_worker

import ebb

URL = f"redis://{ebb.HOST}:{ebb.PORT}"
app = Celery(broker=f"{URL}/0", backend=f"{URL}/1")
app.conf.result_expires = 60


@app.task
def total(numbers):
    return sum(numbers)


class CeleryTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.enterClassContext(start_worker(app, perform_ping_check=False, shutdown_timeout=60))

    def test_a_delayed_task_runs_and_its_result_expires(self):
        result = total.apply_async([[40, 2]], countdown=0.2)
        self.assertEqual(result.get(), 42)

        ebb.advance(60_000)
        self.assertEqual(app.AsyncResult(result.id).state, "SUCCESS")
        ebb.advance(1)
        self.assertEqual(app.AsyncResult(result.id).state, "PENDING")

    def test_a_chord_joins_its_results(self):
        result = chord(total.s([number, 1]) for number in range(4))(total.s())
        self.assertEqual(result.get(), 10)
