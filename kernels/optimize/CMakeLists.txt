target_sources(lamina PRIVATE
  impl/Lamina_Choice.cpp impl/Lamina_Model.cpp impl/Lamina_Storage.cpp impl/Lamina_Summary.cpp)
