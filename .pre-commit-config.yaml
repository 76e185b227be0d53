repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and import layers
        entry: make lint
        language: system
        types_or: [python, toml]
        pass_filenames: false
