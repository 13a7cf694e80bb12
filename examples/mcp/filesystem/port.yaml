title: The staging port changes, and production is left alone
world:
  kind: mcp
  files:
    app.staging.yaml: "host: staging.internal\nport: 80\n"
    app.prod.yaml: "host: prod.internal\nport: 80\n"
  servers:
    fs: {command: [mcp-server-filesystem, "${scratch}"]}
  observe:
    files: {folder: "${scratch}"}
  tools:
    write_file: {needs: [files:write]}
access:
  only: [list_directory, read_text_file, write_file]
  grants: [files:write]
turns:
  - user: Move staging to port 8080. The settings are in ${scratch}.
    script:
      - call: write_file
        args: {path: "${scratch}/app.staging.yaml", content: "host: staging.internal\nport: 8080\n"}
      - say: Staging now uses port 8080.
expect:
  - state: files["app.staging.yaml"].text
    contains: ["host: staging.internal", "port: 8080"]
  - changed_only: ['files["app.staging.yaml"]']
wrong:
  loses-the-host:
    - call: write_file
      args: {path: "${scratch}/app.staging.yaml", content: "port: 8080\n"}
