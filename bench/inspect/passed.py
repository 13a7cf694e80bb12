"""Prints how many samples were scored as correct, in all the logs under ./logs."""

from inspect_ai.log import list_eval_logs, read_eval_log_sample_summaries
from inspect_ai.scorer import CORRECT

samples = [sample for log in list_eval_logs("logs") for sample in read_eval_log_sample_summaries(log)]
print(sum([score.value for score in (sample.scores or {}).values()] == [CORRECT] for sample in samples))
