task_id: refund_letter
task_name: Apologise for a lost order
prompt:
  text: Write to the customer whose order was lost.
scoring_components:
  - {name: tone, weight: 3, check: {type: llm_judge, description: The letter apologises.}}
  - {name: length, weight: 1, check: {type: min_length, min_length: 20}}
