from tools.reference import write_all

write_all()
