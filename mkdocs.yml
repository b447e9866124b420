site_name: platctl
site_dir: build/docs
strict: true
use_directory_urls: false  # so that the site opens from a folder, without a server
exclude_docs: |
  generate.py
  __pycache__/

theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from the internet
  navigation_depth: 3
extra_css: [manual.css]
plugins: []  # the search works only behind a server

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Getting started:
      - getting-started/install.md
      - getting-started/workbench.md
      - getting-started/tutorial.md
      - getting-started/first-file.md
      - getting-started/demo-plant.md
  - The workbench:
      - workbench/today.md
      - workbench/quality.md
      - workbench/profiler.md
      - workbench/evidence.md
      - workbench/data.md
      - workbench/models.md
      - workbench/limits.md
      - workbench/sql.md
      - workbench/programs.md
      - workbench/team.md
  - Tasks:
      - tasks/databases.md
      - tasks/nightly.md
      - tasks/train.md
      - tasks/influence.md
      - tasks/predict.md
      - tasks/explain.md
      - tasks/optimize.md
      - tasks/checks.md
      - tasks/models.md
      - tasks/store.md
      - tasks/sql.md
      - tasks/python.md
  - Quality:
      - tasks/review.md
      - tasks/capability.md
      - tasks/chart.md
      - tasks/variance.md
  - Plant practice:
      - tasks/proposals.md
      - tasks/trials.md
      - tasks/window.md
      - tasks/trim.md
      - tasks/savings.md
  - Methods:
      - methods/store.md
      - methods/following.md
      - methods/datasets.md
      - methods/model.md
      - methods/grades-and-time.md
      - methods/hidden-results.md
      - methods/judging.md
      - methods/tuning.md
      - methods/influence.md
      - methods/decisions.md
      - methods/trials.md
      - methods/window.md
      - methods/trim.md
      - methods/checks.md
      - methods/paper.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/errors.md
      - reference/schema.md
      - reference/files.md
      - reference/mapping.md
      - reference/specs.md
      - reference/output.md
      - reference/limits.md
      - reference/glossary.md
  - The project:
      - measurements.md
      - development.md
