title: Betting on Spikes
author: The Betting on Spikes authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", ".*/**", _build, docs, src, tests, notebooks, README.md, CHANGELOG.md, benchmarks]

execute:
  # Inline execution is what {eval} needs, and it has no cache to miss a change in the package.
  execute_notebooks: inline
  timeout: 300
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false  # the PDF is printed by Chromium, and this would keep Sphinx to one core

repository:
  # The public repository that Binder builds. Left empty, it is the one that GitHub Actions is
  # building; elsewhere the site then has no Binder buttons.
  url: ""

html:
  extra_footer: Text under CC BY 4.0, code under the MIT licence.

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx_proof
    - sphinx_exercise
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  local_extensions:
    spikebet_site: book/_ext
    spikebet_parallel: book/_ext
    spikebet_exercises: book/_ext
    spikebet_links: book/_ext
    spikebet_previews: book/_ext
    spikebet_api: book/_ext
    spikebet_search: book/_ext
    spikebet_notebooks: book/_ext
    spikebet_slides: book/_ext
  config:
    nb_execution_raise_on_error: true
    nb_eval_name_regex: ".+"
    nb_merge_streams: true
    myst_heading_anchors: 3
    mathjax_path: mathjax/startup.js  # MathJax 4, which scripts/site_libraries.py puts there
    mathjax3_config:
      loader: {load: [input/tex, output/chtml, a11y/assistive-mml]}
      output:
        font: mathjax-tex
        fontPath: "[mathjax]/font"
        matchFontHeight: false  # the text's font may not have arrived yet
        scale: 1.1
        displayOverflow: linebreak
        linebreaks: {lineleading: 0.45, width: 93%}  # its own measure of a line runs a little short
    copybutton_exclude: .linenos, .gp, .go  # an example's prompts, and what it prints
    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_css_files: [book.css, finding.css, print.css]
    html_js_files: [book.js]
    html_theme_options:
      navbar_persistent: []  # a second search button here stops the phone menu from opening
