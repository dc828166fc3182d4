from collisionlab.paths import data_path

from .files import write_samples

print(*write_samples(data_path("")), sep="\n")
