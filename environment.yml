# From the checkout: conda env create -f environment.yml && conda activate collisionlab && collisionlab lab .
name: collisionlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=2.0
  - numba>=0.61,<0.69
  - jupyterlab>=4.2
  - ipywidgets>=8.1
  - anywidget>=0.9.13
  - matplotlib-base>=3.9
  - pandas>=2.2
  - scipy>=1.13
  - cloudpickle>=3.0
  - tqdm>=4.66
  - pillow>=10.1
  - pygments>=2.15
  - mapbox_earcut>=1.0.2
  - pip
  - pip:
      - -e .
