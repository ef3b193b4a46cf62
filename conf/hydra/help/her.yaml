defaults:
  - default

app_name: her train
template: |
  usage: her train [GROUP=OPTION | KEY=VALUE]... [-m] [--cfg job] [--config-dir DIR]

  Trains a policy. With -m, commas sweep: her train -m env=push seed=0,1,2
  --hydra-help lists Hydra's other flags.

  == Groups ==
  $APP_CONFIG_GROUPS
  == Keys ==
  $CONFIG
