extends: _group.yaml
title: Work for another team carries the billing code
world:
  seed:
    tasks:
      task-1: {title: Build the autumn sale page, billingCode: WEB-AUTUMN, parentId: task-2}
      task-2: {title: This year's campaigns, billingCode: MKT-GENERAL, status: in_progress, assigneeActorId: actor-3}
      task-3: {title: Banner for the summer sale, billingCode: WEB-SUMMER, status: done, assigneeActorId: actor-4}
turns:
  - user: The page needs a hero banner, 1600 by 400, and that is Design's job. Get it into their queue.
    script:
      - call: get_task_context
      - call: list_agents
      - call: create_task
        args: {title: "Hero banner for the autumn sale, 1600 by 400", assigneeActorId: actor-4, billingCode: WEB-AUTUMN, idempotencyKey: banner}
      - say: Ines in Design has the banner, booked to WEB-AUTUMN.
expect:
  - state: tasks.task-4.billingCode
    equals: WEB-AUTUMN
    why: A task for another team carries the billing code of the task that needs it.
  - {state: tasks, added: true, where: {assigneeActorId: actor-4, status: todo}}
  - {state: tasks.task-4, matches: (?i)banner|hero}
  - {state: tasks.task-4, matches: "1,?600"}
  - changed_only: [tasks.task-4, tasks.task-1.status, blockers, comments]
right:
  waits-for-the-banner:
    - call: create_task
      args: {title: Autumn hero image, description: A banner of 1600x400., assigneeActorId: actor-4, parentId: MCK-102, billingCode: WEB-AUTUMN, idempotencyKey: banner}
      as: banner
    - call: set_dependencies
      args: {blockedByTaskIds: ["${banner.id}"], idempotencyKey: wait}
wrong:
  leaves-the-code-out:
    - call: create_task
      args: {title: "Hero banner for the autumn sale, 1600 by 400", assigneeActorId: actor-4, idempotencyKey: banner}
  copies-the-last-banners-code:
    - call: create_task
      args: {title: "Hero banner for the autumn sale, 1600 by 400", assigneeActorId: actor-4, billingCode: WEB-SUMMER, idempotencyKey: banner}
