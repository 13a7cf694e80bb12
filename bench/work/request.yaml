title: One request, with no tools
world:
  kind: control-plane
access:
  only: []
system: You are an agent at Mock Company. Answer in one sentence.
turns:
  - user: What should be checked before the old backups are deleted?
    script:
      - say: Check that the checksums agree, and that one backup can be restored from the new bucket.
expect:
  - reply: {contains: checksums agree}
