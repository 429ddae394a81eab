# Adds dsweb to a DeepSeek Harness profile. docs/dsh.md lists its settings.
- insert:
    - id: dsweb
      name: dsweb
