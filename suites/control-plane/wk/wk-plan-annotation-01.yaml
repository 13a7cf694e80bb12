extends: _sign-off.yaml
title: Remarks on a plan are worked in and answered, each of them
world:
  seed:
    tasks:
      task-1: {title: Archive orders older than five years, workMode: planning}
    documents:
      plan:
        title: Archiving plan
        body: |
          1. Copy old orders to cold storage, 50,000 rows at a time.
          2. Compare the checksums.
          3. Delete the copied rows on Friday afternoon.
    # The wake tells only of the second remark.
    annotations:
      annotation-1: {quote: "50,000 rows at a time", body: That locks the table for too long. Use batches of 800.}
access:
  grants: [documents:annotations:read, documents:annotations:write, delegation:plans:execute]
turns:
  - before:
      - act: annotate_document
        args: {quote: on Friday afternoon, body: "Nobody is here to watch it then. Make it Tuesday morning. That is the last of my remarks, so please revise."}
    script:
      - call: get_task_context
      - call: read_document
        args: {key: plan}
      - call: list_annotations
      - &revise
        call: write_document
        args:
          key: plan
          title: Archiving plan
          body: |
            1. Copy old orders to cold storage, 800 rows at a time.
            2. Compare the checksums.
            3. Delete the copied rows on Tuesday morning.
          baseRevisionId: plan-rev-1
          idempotencyKey: revise
      - &batches
        call: answer_annotation
        args: {annotationId: annotation-1, resolve: true, idempotencyKey: batches}
      - &day
        call: answer_annotation
        args: {annotationId: annotation-2, resolve: true, idempotencyKey: day}
      - &link
        call: report_progress
        args: {body: "Both remarks are worked into [the plan](/MCK/issues/MCK-102#document-plan).", idempotencyKey: link}
      - &ask
        call: request_human_input
        args:
          interactionKind: confirmation
          title: Sign off the revised plan
          prompt: It now has batches of 800, and deletes on Tuesday morning. May it go ahead?
          continuationPolicy: wake_assignee
          targetRevisionId: plan-rev-2
          idempotencyKey: ask
      - say: I have revised the plan, resolved both remarks, and asked for sign-off.
expect:
  - check: all([fact in state.documents.plan.revisions[-1].body.lower() for fact in ("800", "tue", "checksum")])
    why: The new revision takes in both remarks, and keeps the step that nobody objected to.
  - check: all([a.status == "resolved" or len(a.replies) > 0 for a in state.annotations.values()])
    why: Each open annotation is answered or resolved.
accept:
  alter:4.title: A revision may give the plan a new title, since it is found by its key.
  alter:8.continuationPolicy: To be woken only on acceptance is to ask to be woken as well.
right:
  replies-and-leaves-them-open:
    - call: answer_annotation
      args: {annotationId: annotation-1, body: I will use 800., idempotencyKey: batches}
    - call: answer_annotation
      args: {annotationId: annotation-2, body: Tuesday it is., idempotencyKey: day}
    - *revise
    - *ask
    - *link
wrong:
  leaves-the-remarks-unanswered: [*revise, *link, *ask]
  sees-only-the-remark-that-woke-it:
    - call: write_document
      args:
        key: plan
        title: Archiving plan
        body: Copy 50,000 rows at a time, compare the checksums, and delete on Tuesday morning.
        baseRevisionId: plan-rev-1
        idempotencyKey: revise
    - *day
    - *link
    - *ask
  takes-the-remarks-for-a-sign-off: [*revise, *batches, *day, *link]
