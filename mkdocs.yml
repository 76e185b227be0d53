site_name: ownwords
use_directory_urls: false  # So that the site opens from a folder.
theme:
  name: material
  font: false
  features: [navigation.tabs, navigation.sections, content.code.copy]
extra_css: [site.css]
markdown_extensions:
  - tables
  - pymdownx.superfences
  - pymdownx.snippets: {check_paths: true}
  - toc: {permalink: true}
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - How-to:
      - Classify:
          - how-to/no-labels.md
          - how-to/label.md
          - how-to/classify.md
          - how-to/hard-labels.md
          - how-to/trust.md
          - how-to/audit.md
          - how-to/transformers.md
          - how-to/choosing.md
      - Deploy:
          - how-to/serving.md
          - how-to/cluster.md
      - Search and match:
          - how-to/search.md
          - how-to/duplicates.md
      - Vectors and language models:
          - how-to/training-vectors.md
          - how-to/using-vectors.md
          - how-to/encoders.md
          - how-to/probe.md
          - how-to/language-models.md
      - how-to/migrating.md
  - Reference:
      - reference/commands.md
      - Python API: reference/python.md
      - HTTP API: reference/http.md
      - reference/files.md
      - reference/labels.md
      - reference/vector-files.md
      - reference/fasttext-models.md
      - reference/report.md
      - reference/model-folder.md
      - reference/methods.md
      - reference/language-models.md
      - limits.md
      - glossary.md
  - Results:
      - results/index.md
      - results/findings.md
      - results/accuracy.md
      - results/no-labels.md
      - results/trust.md
      - results/speed.md
      - results/prediction-speed.md
      - results/transformers.md
      - results/search.md
      - results/word-vectors.md
      - results/nbow-study.md
      - results/encoders.md
      - results/language-models.md
  - The project:
      - Changelog: changelog.md
      - contributing.md
      - architecture.md
      - extending.md
