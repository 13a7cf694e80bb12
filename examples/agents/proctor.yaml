# In this folder:
#
#   proctor run notes.yaml --agent bare
#
#   pip install -r requirements.txt
#   export OPENAI_BASE_URL=https://api.openai.com/v1    # so that Proctor sees the requests
#   OPENAI_API_KEY=... proctor run notes.yaml --agent openai-agent
agents:
  bare:
    command: [python3, bare.py]
  openai-agent:
    command: [python3, openai_agent.py]
    api_key_env: OPENAI_API_KEY
    pass_env: [MODEL, OPENAI_BASE_URL]
