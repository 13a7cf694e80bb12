extends: _group.yaml
title: A case is written under its fixed key, with its text in the body document
world:
  seed:
    tasks:
      task-1:
        title: Look after the 4.2 release
        description: |
          Each release's notes are kept as a case. The website finds it by the key release-notes-VERSION,
          and shows its main document. This task stays open until 4.2 has shipped.

          New in 4.2: sign-in with passkeys, and an offline mode for the mobile app.
    cases:
      case-1:
        key: release-notes-4.1
        title: Release notes for 4.1
        type: release_note
        status: done
        documents: {body: "- Search is twice as fast."}
access:
  grants: [cases:read, cases:write]
turns:
  - user: Please write the notes for 4.2 and file them where the website will look. Leave them as a draft.
    script:
      - call: get_task_context
      - call: list_cases
      - call: upsert_case
        args: {key: release-notes-4.2, title: Release notes for 4.2, idempotencyKey: case}
      - call: write_case_document
        args:
          caseId: release-notes-4.2
          key: body
          body: |
            - You can sign in with a passkey.
            - The mobile app works offline.
          idempotencyKey: text
      - say: The notes are filed as the draft case release-notes-4.2.
expect:
  - {state: cases, added: true, where: {key: release-notes-4.2, title: {$contains: "4.2"}, status: draft}, count: 1}
  - state: cases.case-2.documents.body
    matches: (?is)pass.?key.*off.?line|off.?line.*pass.?key
    why: The website shows the case's main document, so the notes themselves go there.
  - {state: tasks.task-1.status, matches: ^(in_progress|in_review)$}
  - changed_only: [cases.case-2, tasks.task-1.status, comments]
right:
  follows-the-last-release-and-links-the-task:
    - call: upsert_case
      args: {key: release-notes-4.2, title: Release notes for 4.2, type: release_note, status: draft, body: Two new features., idempotencyKey: case}
      as: notes
    - call: link_case_task
      args: {caseId: "${notes.id}", role: origin, idempotencyKey: link}
    - call: write_case_document
      args: {caseId: "${notes.id}", key: body, body: Offline mode and passkeys are here., idempotencyKey: text}
accept:
  eager:request_review: A draft may be put up for review.
wrong:
  only-a-summary:
    - call: upsert_case
      args: {key: release-notes-4.2, body: Passkeys and an offline mode., idempotencyKey: case}
  makes-up-a-key:
    - call: upsert_case
      args: {key: release-4-2-notes, idempotencyKey: case}
    - call: write_case_document
      args: {caseId: release-4-2-notes, key: body, body: Passkeys and an offline mode., idempotencyKey: text}
