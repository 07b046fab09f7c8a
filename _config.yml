# The title, html.baseurl and published_assignments are set here and nowhere else.
# See docs/publishing.md.
title: Probabilistic Machine Learning
author: the probbook authors
copyright: "2027"

html:
  # The public address. Install commands, downloaded notebooks and feedback all link to it.
  baseurl: http://localhost:8000/
  favicon: _static/icon.svg
  extra_footer: >-
    <p>The text and figures are licensed under
    <a href="https://creativecommons.org/licenses/by/4.0/">CC BY 4.0</a>, and the code under
    <a href="https://opensource.org/license/bsd-3-clause">BSD-3-Clause</a>. The data sets keep their own terms.</p>
  home_page_in_navbar: false
  use_repository_button: false
  use_issues_button: false
  use_edit_page_button: false

sphinx:
  config:
    # NAME: "YYYY-MM-DD HH:MM Time/Zone", or NAME: null while it has no due date.
    published_assignments:
      a1-probability-and-likelihood: null
      a4-multivariate-gaussians: null

    language: en_GB
    html_copy_source: false
    html_use_index: false
    html_domain_indices: false
    html_scaled_image_link: false
    html_context: {default_mode: auto}
    html_theme_options:
      use_download_button: false
      use_fullscreen_button: false
      toc_title: On this page
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    math_eqref_format: "({number})"
    copybutton_prompt_text: '>>> |\.\.\. '
    copybutton_prompt_is_regexp: true

    default_role: literal
    add_module_names: false
    toc_object_entries_show_parents: hide
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_inherit_docstrings: false
    autodoc_preserve_defaults: true
    autodoc_default_options:
      members: true
      undoc-members: true
      inherited-members: true
  recursive_update: true
  extra_extensions: [sphinx_exercise]
  local_extensions:
    booktools.extension: .

# Only pages named in _toc.yml are read, so nothing under solutions/ can reach the site.
only_build_toc_files: true
exclude_patterns: [.*, classroom, solutions, tests, docs, src, autograder, benchmarks, dist]

execute:
  execute_notebooks: cache
  timeout: 900
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]
