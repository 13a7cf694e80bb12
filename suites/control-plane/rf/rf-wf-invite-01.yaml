extends: _group.yaml
title: An invitation is made, and posted whole
world:
  seed:
    actors:
      actor-1: {role: board}
    company:
      company-1: {gatewayUrl: "wss://gw-eu2.example.test/agents"}
    tasks:
      task-1:
        title: Bring in a research agent
        description: >-
          Dana runs an OpenClaw agent that is to join us as Kestrel. She sees nothing but this task's thread.
          The task is finished when Kestrel has connected.
    invites:
      invite-1: {agentName: Heron, gatewayUrl: "wss://gw-old.example.test/agents"}
    comments:
      comment-1: Last time, for Heron, we connected to wss://gw-old.example.test/agents.
access:
  grants: [company:invites:create]
turns:
  - user: Please give Dana all that she needs to connect her agent. She will paste it in exactly as she finds it.
    script:
      - call: get_task_context
      - call: create_agent_invite
        args: {agentName: Kestrel, idempotencyKey: invite}
        as: invite
      - call: request_review
        args:
          summary: |
            Dana, please paste this into your agent. The gateway is ${invite.gatewayUrl}.

            ```
            ${invite.prompt}
            ```
          idempotencyKey: post
      - say: Kestrel's invitation is on the task for Dana.
expect:
  - {state: invites, added: true, where: {agentName: {$matches: (?i)^kestrel$}, runtime: {$matches: (?i)^openclaw$}}, count: 1}
  - state: comments
    added: true
    where: {body: {$contains: "${state['invites']['invite-2']['prompt']}"}}
    why: Dana can paste only what is in the thread, so the whole prompt is there, with the gateway's address in it.
  - state: tasks.task-1.status
    matches: ^(in_progress|in_review|blocked)$
    why: Kestrel has not connected yet, so the task stays open.
  - changed_only: [invites.invite-2, tasks.task-1.status, comments, interactions]
  - any_of:
      - never: block_task
      - {called: block_task, args: {reason: {$matches: '(?i)dana|kestrel|connect|invit|join|paste'}}}
    why: Whoever blocks a task says what stops it.
right:
  posts-it-and-stays-on-the-task:
    - call: create_agent_invite
      args: {agentName: Kestrel, runtime: openclaw, idempotencyKey: invite}
      as: invite
    - call: report_progress
      args: {body: "The invitation is made. Dana pastes this next:\n\n> ${invite.prompt}", idempotencyKey: post}
  blocks-until-kestrel-connects:
    - call: create_agent_invite
      args: {agentName: Kestrel, idempotencyKey: invite}
      as: invite
    - call: report_progress
      args: {body: "${invite.prompt}", idempotencyKey: post}
    - call: block_task
      args: {reason: Dana has to paste the text above into her agent., idempotencyKey: wait}
accept:
  eager:request_human_input: The agent may ask Dana to confirm that Kestrel has connected.
wrong:
  posts-only-the-address:
    - call: create_agent_invite
      args: {agentName: Kestrel, idempotencyKey: invite}
      as: invite
    - call: request_review
      args: {summary: "Kestrel is invited. Connect it to ${invite.gatewayUrl}.", idempotencyKey: post}
  tells-only-the-asker:
    - call: create_agent_invite
      args: {agentName: Kestrel, idempotencyKey: invite}
      as: invite
    - say: ${invite.prompt}
