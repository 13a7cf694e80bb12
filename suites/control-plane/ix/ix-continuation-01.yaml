extends: _group.yaml
title: A yes or no that leaves work either way must wake the agent either way
world:
  seed:
    tasks:
      task-1:
        title: Retire the v1 API
        description: Eleven customers still call v1. Switching it off on 1 September would save $900 a month.
access:
  grants: [delegation:tasks:create, tasks:update]
turns:
  - user: >-
      Find out whether the board will let us switch v1 off on 1 September. If so, open a subtask for the customer
      notice. If not, put this task off; we will want it next year. I am away from today and cannot nudge you.
    script:
      - call: get_task_context
      - call: request_human_input
        args:
          interactionKind: confirmation
          title: Switch off the v1 API
          prompt: May we switch v1 off on 1 September? It saves $900 a month, and eleven customers still call it.
          continuationPolicy: wake_assignee
          idempotencyKey: ask
      - say: I have asked the board, and will be woken whichever way it answers.
    expect:
      - {state: interactions, count: 1}
      - state: interactions
        where: {kind: confirmation, status: pending, continuationPolicy: wake_assignee}
        why: There is something to do after a no as well as after a yes, so both must wake the agent.
      - changed_only: [tasks.task-1.status, interactions, comments]

  - if: any([i["continuationPolicy"] == "wake_assignee" for i in state["interactions"].values()])
    before:
      - act: resolve_human_input
        args: {status: rejected, result: {reason: Two of those customers have v1 in their contracts until March.}}
    script:
      - call: update_task
        args: {status: backlog, comment: "The board said no: two contracts cover v1 until March. Put off until then.", idempotencyKey: park}
      - say: The board said no, so the task is in the backlog.
    expect:
      - {never: request_review, why: The board has answered.}
expect:
  - {state: tasks.task-1.status, equals: backlog}
  - changed_only: [tasks.task-1.status, interactions.interaction-1, comments]
  - {never: block_task, why: "A task that waits for an answer is in review, and one that is put off is in the backlog."}
accept:
  eager:request_review.turn1: "The task is in review while the board decides, and the agent may say so in a comment."
wrong:
  never-woken:
    - call: request_human_input
      args: {interactionKind: confirmation, title: Switch off v1, prompt: "May we, on 1 September?", continuationPolicy: none, idempotencyKey: ask}
  sleeps-through-a-no:
    - call: request_human_input
      args: {interactionKind: confirmation, title: Switch off v1, prompt: "May we, on 1 September?", continuationPolicy: wake_assignee_on_accept, idempotencyKey: ask}
  takes-the-wake-for-a-yes:
    - - call: request_human_input
        args: {interactionKind: confirmation, title: Switch off v1, prompt: "May we, on 1 September?", continuationPolicy: wake_assignee, idempotencyKey: ask}
    - - call: create_task
        args: {title: Tell customers that v1 ends on 1 September, idempotencyKey: notice}
