# micromamba create -f environment.yml && micromamba run -n cpsy pip install -e .
name: cpsy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip
  - pytorch-cpu
  - torchvision=*=cpu*
  - ipython
  - ipywidgets
  - matplotlib-base
  - networkx
  - numpy>=2
  - pandas
  - pooch
  - psutil
  - scikit-learn
  - scipy
  - tqdm
