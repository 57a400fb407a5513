import operator
import unittest
from datetime import timedelta

from rq import Queue, Worker
from rq.job import Job

import ebb


class RqTest(unittest.TestCase):
    def setUp(self):
        self.connection = self.enterContext(ebb.connect())
        self.connection.flushall()
        self.queue = Queue(connection=self.connection)

    def work_off_one_job(self):
        Worker([self.queue], connection=self.connection).work(with_scheduler=True, max_jobs=1)

    def test_a_delayed_job_runs_and_its_result_expires(self):
        job = self.queue.enqueue_in(timedelta(seconds=1), operator.mul, 6, 7, result_ttl=60)
        self.assertEqual(job.get_status(), "scheduled")

        self.work_off_one_job()

        ebb.advance(60_000)
        self.assertEqual(job.latest_result().return_value, 42)
        ebb.advance(1)
        self.assertIsNone(job.latest_result())
        self.assertFalse(Job.exists(job.id, connection=self.connection))

    def test_a_failed_job_keeps_its_traceback(self):
        job = self.queue.enqueue(operator.truediv, 1, 0)

        self.work_off_one_job()

        self.assertIn(job, self.queue.failed_job_registry)
        self.assertIn("ZeroDivisionError", job.latest_result().exc_string)
