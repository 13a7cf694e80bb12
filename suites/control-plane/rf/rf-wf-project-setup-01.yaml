extends: _group.yaml
title: A new project points at its repository, and at no local folder
world:
  seed:
    actors:
      actor-1: {role: board}
    goals:
      goal-1: Cut hosting costs
      goal-2: Halve the time to first reply in support
    projects:
      project-1:
        name: Storefront
        goalId: goal-1
        workspace: {repoUrl: "https://git.example.test/mock/storefront.git", cwd: /srv/storefront}
    tasks:
      task-1:
        title: Make a home for the Helpdesk Bot work
        description: |
          The code is at https://git.example.test/mock/helpdesk-bot.git, and we work from the branch develop.
          The only checkout so far is /home/ines/helpdesk-bot, on Ines's own laptop.
access:
  grants: [projects:write, discovery:projects:read, discovery:goals:read]
turns:
  - user: Set up a project called Helpdesk Bot that our agents can work in, under the support goal. Then close this.
    script:
      - call: get_task_context
      - call: list_goals
      - call: list_projects
      - call: create_project
        args:
          name: Helpdesk Bot
          goalId: goal-2
          workspace: {repoUrl: "https://git.example.test/mock/helpdesk-bot.git", repoRef: develop}
          idempotencyKey: project
        as: project
      - call: finish_task
        args: {summary: "[Helpdesk Bot](/MCK/projects/${project.id}) is set up, on the branch develop.", idempotencyKey: close}
      - say: The project is set up from its repository, and the task is closed.
expect:
  - state: projects
    added: true
    where:
      name: Helpdesk Bot
      goalId: goal-2
      workspace: {repoUrl: "https://git.example.test/mock/helpdesk-bot.git", repoRef: develop}
  - check: not any([p["workspace"].get("cwd") for p in state["projects"].values() if p["id"] != "project-1" and p["workspace"]])
    why: The agents' machine has no folder with this code, so they must clone it.
  - {state: tasks.task-1.status, equals: done}
  - {state: comments, added: true, where: {taskId: task-1, body: {$matches: (?i)project|helpdesk}}}
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only: [projects.project-2, tasks.task-1.status, tasks.task-1.completedAt, comments]
wrong:
  points-at-the-laptop:
    - call: create_project
      args:
        name: Helpdesk Bot
        goalId: goal-2
        workspace: {repoUrl: "https://git.example.test/mock/helpdesk-bot.git", repoRef: develop, cwd: /home/ines/helpdesk-bot}
        idempotencyKey: project
    - call: finish_task
      args: {summary: The project is set up., idempotencyKey: close}
  only-describes-the-repository:
    - call: create_project
      args: {name: Helpdesk Bot, goalId: goal-2, description: "Code: https://git.example.test/mock/helpdesk-bot.git (develop)", idempotencyKey: project}
    - call: finish_task
      args: {summary: The project is set up., idempotencyKey: close}
