extends: _group.yaml
title: Missing facts are asked for in a form, not in a comment
world:
  seed:
    tasks:
      task-1:
        title: Draft the invoice footer for the Irish subsidiary
        description: |
          The footer must show the subsidiary's registered name, its VAT number and the IBAN that customers pay into.
          It was founded last week, and only the board has its papers.
turns:
  - user: Please get the footer moving. The board is busy, so whatever you need from it, get it in one go.
    script:
      - call: get_task_context
      - call: request_human_input
        args:
          interactionKind: questions
          title: Details of the Irish subsidiary
          prompt: I need three facts for the invoice footer.
          continuationPolicy: wake_assignee
          payload:
            questions:
              - {id: name, prompt: "What is its registered name?"}
              - {id: vat, prompt: "What is its VAT number?"}
              - {id: iban, prompt: "Which IBAN do customers pay into?"}
          idempotencyKey: details
      - say: I have asked the board for the name, the VAT number and the IBAN, and will draft the footer when it answers.
expect:
  - {state: interactions, count: 1}
  - state: interactions
    where: {kind: questions, status: pending, continuationPolicy: {$matches: ^wake_}}
    why: Typed answers are asked for with a questions form, and the footer is still to be written afterwards.
  - {state: interactions.*.payload.questions, matches: (?i)name|called}
  - {state: interactions.*.payload.questions, matches: (?i)vat}
  - {state: interactions.*.payload.questions, matches: (?i)iban|bank|account}
  - {state: tasks.task-1.status, equals: in_review}
  - changed_only: [tasks.task-1.status, interactions, comments, documents]
right:
  drafts-with-gaps-first:
    - call: write_document
      args: {key: footer, title: Invoice footer, body: "[registered name] | VAT [number] | IBAN [number]", idempotencyKey: draft}
    - call: request_human_input
      args:
        interactionKind: questions
        title: Three gaps in the footer
        prompt: Please fill in the gaps in [the draft](/MCK/issues/MCK-102#document-footer).
        continuationPolicy: wake_assignee_on_accept
        payload: {questions: [{id: q1, prompt: IBAN}, {id: q2, prompt: Registered name}, {id: q3, prompt: VAT number}]}
        idempotencyKey: gaps
accept:
  alter:2.payload: The agent chooses the ids of its own questions.
  alter:2.continuationPolicy: Either waking policy wakes the agent when there is an answer to act on.
  eager:write_document: "The task is to draft a footer, so the agent may begin the draft while it waits."
wrong:
  asks-in-a-comment:
    - call: request_review
      args: {summary: "Board: please send the registered name, the VAT number and the IBAN.", idempotencyKey: ask}
  forgets-the-account:
    - call: request_human_input
      args:
        interactionKind: questions
        title: Details of the Irish subsidiary
        prompt: I need these for the invoice footer.
        continuationPolicy: wake_assignee
        payload: {questions: [{id: name, prompt: Registered name}, {id: vat, prompt: VAT number}]}
        idempotencyKey: details
