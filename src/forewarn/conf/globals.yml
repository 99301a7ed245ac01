# The two folders, relative to the project. The catalog reads them too, so they live here.
input_dir: data/01_raw
output_dir: data
# Import paths of further classes or functions that a saved model may hold.
trusted: []
